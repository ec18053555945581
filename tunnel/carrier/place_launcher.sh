# Runs as root in a container, with launcher.sh on its stdin. It fails unless `tabwire` then is that launcher.
# The link that root's own attachment made gives way, since no other user can follow it.
if found=$(command -v tabwire); then
	case $(readlink "$found") in
	*/.tabwire/bin/tabwire | */tabwire-0/bin/tabwire) ;;
	*) exit 1 ;;
	esac
fi
for bin in /usr/local/bin /usr/bin /bin; do
	case :$PATH: in *:"$bin":*) ;; *) continue ;; esac
	[ "${found:-$bin/tabwire}" = "$bin/tabwire" ] || continue
	part=$bin/.tabwire.$$.part
	umask 022
	mkdir -p "$bin" && cat >"$part" && chmod 755 "$part" && mv -f "$part" "$bin/tabwire" && exit
	rm -f "$part"
	break
done
exit 1
