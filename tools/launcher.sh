#!/bin/sh
# The archive's bin/ddro. It copies the trained demo to where ddro looks for it, if none is there.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
cache=${DDRO_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ddro}

for demo in "$root"/share/ddro/demo-*; do
  copy=$cache/${demo##*/}
  [ -e "$copy" ] && continue
  # Where this fails, ddro trains the demo itself, or says why it cannot.
  { mkdir -p "$cache" && cp -Rp "$demo" "$copy.$$" && chmod -R u+w "$copy.$$" && mv -T "$copy.$$" "$copy"; } 2>/dev/null ||
    rm -rf "$copy.$$"
done

exec "$root/libexec/ddro" "$@"
