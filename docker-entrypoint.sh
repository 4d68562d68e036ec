#!/bin/sh
# Runs tensorbisect as whoever owns the project's folder, so that results/ does not end up belonging to root.
set -eu
if [ "$(id -u)" = 0 ] && [ "$(stat -c %u .)" != 0 ]; then
  HOME=$(mktemp -d)
  export HOME
  chown --reference=. "$HOME"
  exec setpriv --reuid="$(stat -c %u .)" --regid="$(stat -c %g .)" --clear-groups tensorbisect "$@"
fi
exec tensorbisect "$@"
