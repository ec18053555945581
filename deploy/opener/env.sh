# Written by `tabwire install --opener`. An opener that this machine has goes first: its BROWSER, or its xdg-open with a display.
tabwire_opener=FOLDER
case :$PATH: in
*:"$tabwire_opener":*) ;;
*) export PATH="$PATH:$tabwire_opener" ;;
esac
if [ -z "${BROWSER:-}" ]; then
  if [ -z "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ] || [ "$(command -v xdg-open)" = "$tabwire_opener/xdg-open" ]; then
    export BROWSER="$tabwire_opener/tabwire-open"
  fi
fi
unset tabwire_opener
