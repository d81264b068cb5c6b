#!/usr/bin/env bash
# Installs a program as PREFIX/bin/ddro, with its shell completions.
#
# usage: tools/install.sh PROGRAM PREFIX
set -euo pipefail

program=$1
prefix=$2

mkdir -p "$prefix/bin"
# The rename leaves a ddro that is running, perhaps for days, with the file that it started from.
install -m 755 "$program" "$prefix/bin/ddro.new"
mv "$prefix/bin/ddro.new" "$prefix/bin/ddro"

completion() {
  mkdir -p "$(dirname "$prefix/share/$2")"
  "$prefix/bin/ddro" completion "$1" >"$prefix/share/$2"
}
completion bash bash-completion/completions/ddro
completion zsh zsh/site-functions/_ddro
completion fish fish/vendor_completions.d/ddro.fish
