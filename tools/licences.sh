#!/usr/bin/env bash
# Collects the licences of Go, of the modules in the program, and of the conda or pip packages that
# some libraries came from. It fails if one has none.
#
# usage: tools/licences.sh OUT PACKAGES LIBRARY...
#   PACKAGES is the conda prefix or the pip target, and a LIBRARY is a path under it.
set -euo pipefail
shopt -s nullglob nocaseglob

out=$1
packages=$2
shift 2

# usage: keep NAME FILE...
keep() {
  local name=$1
  shift
  if [ $# = 0 ]; then
    echo "licences: found none for $name" >&2
    exit 1
  fi
  mkdir -p "$out/$name"
  cp -RL "$@" "$out/$name"
  chmod -R u+w "$out/$name"
}

keep go "$(go env GOROOT)"/licen[cs]e*
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' . | sort -u |
  while read -r module dir; do
    keep "modules/$module" "$dir"/{licen[cs]e,copying,notice}*
  done

conda_package() {
  local unpacked
  unpacked=$(sed -n 's/.*"extracted_package_dir": *"\([^"]*\)".*/\1/p' "$1")
  if grep -q '"license": *"GPL-3.0-only WITH GCC-exception' "$1"; then
    # GCC's runtime packages carry only the exception, and leave the GPL itself to the system.
    keep "libraries/$(basename "$1" .json)" "$packages"/share/licenses/gcc-libs/* /usr/share/common-licenses/GPL-3*
  else
    keep "libraries/$(basename "$1" .json)" "$unpacked"/info/licenses/*
  fi
}

for library in "$@"; do
  library=${library#"$packages"/}
  grep -lF -e "\"$library\"" -e "$library,sha256" "$packages"/conda-meta/*.json "$packages"/*.dist-info/RECORD || {
    echo "licences: no package owns $library" >&2
    exit 1
  }
done | sort -u | while read -r record; do
  case $record in
    *.json) conda_package "$record" ;;
    *) keep "libraries/$(basename "${record%/*}" .dist-info)" "${record%/*}"/licen[cs]e* ;;
  esac
done
