# Sent to the far side's `sh` on its stdin, after an assignment to nonce. It needs only POSIX tools, which busybox has.
#
# It is one block, so the shell has read all of it before any of it runs, and exits without
# ever taking what follows for commands. After that the two sides take turns, a line each:
#
#   far:  system SYSTEM MACHINE, installed PROTOCOL SHA256, onpath PROTOCOL SHA256
#   near: install SIZE SHA256      far: nowhere WHY, or send; then, after the bytes: done, unfit WHY or failed WHY
#   near: use installed|onpath     far: callable or export DIR
#   near: setup ARGUMENT...        far: setup OUTCOME, which is what `tabwire install` says in JSON
#   near: link                     far: tabwire itself says: link
{
	say() { printf '\ntabwire-says: %s\n' "$*"; }
	one_line() { printf %s "$*" | tr '\n' ' '; }
	fail() { say failed "$(one_line "$*")"; exit 1; }
	describe() { "$1" link --describe </dev/null; }

	account_home=$(eval "echo ~$(id -un 2>/dev/null | tr -cd 'A-Za-z0-9._-')")
	case $account_home in /*) ;; *) account_home=/ ;; esac
	export HOME="${HOME:-$account_home}"
	uid=$(id -u)
	spares="/tmp/tabwire-$uid /var/tmp/tabwire-$uid /dev/shm/tabwire-$uid"
	# Process ids repeat across the containers that share a home.
	part=.tabwire.$nonce.part
	dir='' problems=''
	trap '[ -z "$dir" ] || rm -f "$dir/$part"' EXIT
	trap 'exit 1' HUP INT PIPE TERM

	# attempt notes why a command failed.
	attempt() { why=$("$@" 2>&1) || { problems=$problems${problems:+; }$why; false; }; }
	is_private() { [ -O "$1" ] && case $(ls -ld "$1") in drwx--[-S]---*) ;; *) false ;; esac; }
	make_private() {
		[ -e "$1" ] || mkdir -m 700 "$1" || return
		is_private "$1" || { echo "$1 is not this user's alone"; false; }
	}
	# These try it, because a folder's mode does not show how it is mounted.
	can_write() { (umask 077 && mkdir -p "$1" && true >"$1/$part" && rm -f "$1/$part"); }
	can_run() (
		umask 077 && mkdir -p "$1" && true >"$1/$part" || exit
		trap 'rm -f "$1/$part"' EXIT
		chmod 700 "$1/$part" && "$1/$part" </dev/null 2>/dev/null || { echo "$1 does not let programs run (noexec)"; false; }
	)

	# The state goes where home.Find looks for it.
	make_spare_state() {
		[ -z "$TABWIRE_HOME" ] || return
		for spare in $spares; do
			attempt make_private "$spare" && attempt can_write "$spare$state" && return
		done
		return 1
	}
	has_spare_state() {
		[ -z "$TABWIRE_HOME" ] || return
		for spare in $spares; do
			[ -d "$spare$state" ] && is_private "$spare" && return
		done
		return 1
	}
	state=${TABWIRE_HOME:-${HOME%/}/.tabwire}
	if { [ -d "$state" ] || ! has_spare_state; } && attempt can_write "$state"; then
		attempt can_run "$state/bin" && dir=$state/bin
	else
		has_spare_state || make_spare_state || fail "$problems"
	fi
	for spare in $spares; do
		[ -z "$dir" ] && attempt make_private "$spare" && attempt can_run "$spare/bin" && dir=$spare/bin
	done

	# .platform names what bin/tabwire is built for. Once machines of two kinds share
	# the folder, each has its own binary there, and bin/tabwire is a script that picks one.
	system=$(uname -s -m)
	own=tabwire-$(echo "$system" | tr ' ' -)
	find_binary() {
		holder=$(cat "$dir/.platform" 2>/dev/null)
		installed=$dir/tabwire
		[ "${holder:-$own}" = "$own" ] || installed=$dir/$own
	}
	note_platform() {
		case $holder in
		"$own" | several) return ;;
		'') echo "$own" >"$dir/.platform"; return ;;
		esac
		[ ! -f "$dir/tabwire" ] || cp -p "$dir/tabwire" "$dir/$holder" || return
		printf '%s\n' '#!/bin/sh' 'self=$(readlink -f "$0"); program=$self' 'for word in $(uname -s -m); do program=$program-$word; done' \
			'TABWIRE_LAUNCHER=$self exec "$program" "$@"' >"$dir/$part" &&
			chmod 700 "$dir/$part" && mv -f "$dir/$part" "$dir/tabwire" && echo several >"$dir/.platform"
	}

	install() {
		[ -n "$dir" ] || { say nowhere "$(one_line "$problems")"; return; }
		find "$dir" -name '.tabwire.*.part' -mmin +10 -exec rm -f {} + 2>/dev/null
		why=$( (umask 077 && true >"$dir/$part") 2>&1) || fail "$why"
		say send
		why=$( (head -c "$1" >"$dir/$part") 2>&1) || fail "${why:-cannot write $dir/$part}"
		[ "$(($(wc -c <"$dir/$part")))" = "$1" ] || exit 1
		sum=$( (sha256sum || shasum -a 256) <"$dir/$part" 2>/dev/null) || sum=$2
		[ "${sum%% *}" = "$2" ] || fail "the copy has the wrong checksum"
		chmod 700 "$dir/$part"
		# The binary sums itself too, which covers a machine with neither tool.
		if ! said=$(describe "$dir/$part" 2>&1) || [ "${said##* }" != "$2" ]; then
			rm -f "$dir/$part"
			say unfit "$(printf %s "$said" | head -n 1)"
			return
		fi
		find_binary
		why=$(mv -f "$dir/$part" "$installed" 2>&1) || fail "$why"
		build=$said
		say "done"
	}

	# A link goes only into a folder that is on the PATH, and into the system's only for the account's real home.
	make_callable() {
		[ "$onpath" = "$1" ] && return
		[ -n "$onpath" ] && { [ "$onpath_build" = "$build" ] || [ "$(describe "$onpath" 2>/dev/null)" = "$build" ]; return; }
		[ -z "$TABWIRE_HOME" ] || return
		for bin in "$HOME/.local/bin" "$HOME/bin" /usr/local/bin; do
			[ "$bin" = /usr/local/bin ] && [ "$HOME" != "$account_home" ] && continue
			case :$PATH: in
			*:"$bin":*) mkdir -p "$bin" 2>/dev/null && ln -s "$1" "$bin/tabwire" 2>/dev/null && return ;;
			esac
		done
		return 1
	}

	onpath=$(command -v tabwire)
	onpath_build=$([ -n "$onpath" ] && describe "$onpath" 2>/dev/null)
	build=''
	[ -z "$dir" ] || { find_binary; build=$(describe "$installed" 2>/dev/null); }
	say system "$system"
	say installed "$build"
	say onpath "$onpath_build"
	while read -r verb first rest; do
		case $verb in
		install) install "$first" "$rest" ;;
		use)
			program=$onpath
			[ "$first" = onpath ] || { program=$dir/tabwire; why=$(note_platform 2>&1) || fail "$why"; }
			if make_callable "$program"; then say callable; else say export "$dir"; fi
			;;
		setup)
			# Where it has a name, maybe only since `use`, it runs by that, so it writes what the user's own install would.
			onpath=$(command -v tabwire) installer=$program
			[ -n "$onpath" ] && make_callable "$program" && installer=$onpath
			say setup "$(one_line "$("$installer" --json install $first $rest </dev/null 2>&1)")"
			;;
		link) exec "$program" link --stdio ;;
		*) exit 1 ;;
		esac
	done
	exit
}
