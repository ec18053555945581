#!/bin/sh
# Installs the system packages that `make demo` (browser), `make test` (tests) or `make test-dist` (dist) lacks.
# Without apt it installs nothing, and says what is missing.
set -eu

# Each line is a program, and the Debian package that has it.
TEST_PROGRAMS='
gcc gcc
git git
node nodejs
npm npm
Xvfb xvfb
xdotool xdotool
openbox openbox
xev x11-utils
ffmpeg ffmpeg
ssh openssh-client
sshd openssh-server
ip iproute2
unshare util-linux
script bsdutils
pdftotext poppler-utils
busybox busybox-static
bwrap bubblewrap
dockerd docker.io
/usr/bin/python3 python3
'
DIST_PROGRAMS='
docker-compose docker-compose
dpkg dpkg
plistutil libplist-utils
podman podman
qemu-aarch64-static qemu-user-static
runc runc
rpm rpm
shellcheck shellcheck
systemd-analyze systemd
'
NODE_MAJOR=20

PATH="$PATH:/usr/sbin:/sbin:/snap/bin"
has() { command -v "$1" >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

has_browser() {
  for browser in "${TABWIRE_CHROME:-}" chromium google-chrome-stable google-chrome microsoft-edge-stable microsoft-edge brave-browser; do
    has "$browser" && return
  done
  for app in Chromium 'Google Chrome' 'Microsoft Edge' 'Brave Browser'; do
    [ -d "/Applications/$app.app" ] && return
  done
  return 1
}

missing=''
if ! has_browser; then
  # Ubuntu ships Chromium only as a snap, which this package installs.
  if grep -qs '^ID=ubuntu' /etc/os-release; then missing=chromium-browser; else missing=chromium; fi
fi
case $1 in
tests) programs=$TEST_PROGRAMS ;;
dist) programs=$TEST_PROGRAMS$DIST_PROGRAMS ;;
*) programs='' ;;
esac
if [ -n "$programs" ]; then
  missing="$missing$(echo "$programs" | while read -r program package; do
    [ -z "$program" ] || has "$program" || printf ' %s' "$package"
  done)"
fi

if [ -n "$missing" ]; then
  if ! has apt-get; then
    echo "Install these (by their Debian names), then run this again: $missing" >&2
    exit 1
  fi
  echo "Installing: $missing"
  as_root apt-get update -qq
  # Debian 13 moved the client out of docker.io.
  if ! has docker && [ -n "$programs" ] && apt-cache show docker-cli 2>/dev/null | grep -q .; then missing="$missing docker-cli"; fi
  # shellcheck disable=SC2086 # One word a package.
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing fonts-liberation >/dev/null
fi

if ! has_browser; then
  echo "Install Chromium, Chrome, Edge or Brave, or set TABWIRE_CHROME to its executable." >&2
  exit 1
fi
if [ "$1" = tests ] && [ "$(node -p 'parseInt(process.versions.node)')" -lt "$NODE_MAJOR" ]; then
  # The release's own Node.js is too old for the test clients, so take npm's build of a newer one.
  echo "Installing Node.js $NODE_MAJOR into .tools"
  npm install --silent --prefix .tools/node "node@$NODE_MAJOR"
fi
