#!/bin/sh
# Runs the caller's own tabwire. The one that `tabwire attach` uploaded matches the browser's machine, so it comes first.
launch() {
  program=$1
  shift
  [ ! -x "$program" ] || TABWIRE_LAUNCHER=$0 exec "$program" "$@"
}
[ -n "${HOME:-}" ] || HOME=$(eval "echo ~$(id -un 2>/dev/null | tr -cd 'A-Za-z0-9._-')")
launch "${TABWIRE_HOME:-$HOME/.tabwire}/bin/tabwire" "$@"
uid=$(id -u)
for parent in /tmp /var/tmp /dev/shm; do
  spare=$parent/tabwire-$uid
  # shellcheck disable=SC3067 # dash and busybox have -O.
  [ -O "$spare" ] && [ ! -L "$spare" ] && launch "$spare/bin/tabwire" "$@"
done
launch /usr/local/lib/tabwire/tabwire "$@"
echo "error not_connected: no browser's machine has attached this container yet" >&2
echo "hint: There, in the project's folder, run: tabwire attach ." >&2
exit 3
