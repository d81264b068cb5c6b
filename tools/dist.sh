#!/usr/bin/env bash
# Builds dist/ddro-VERSION-linux-ARCH.tar.gz, which runs from any folder on a machine with only glibc
# and, if libtorch came from pip, the C++ runtime. Run it through make dist, which sets up a CPU libtorch.
#
# usage: tools/dist.sh VERSION LDFLAGS
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

say() { printf 'dist: %s\n' "$*" >&2; }
if [ "$(uname -s)" != Linux ]; then
  say "only Linux archives are built"
  exit 1
fi

name=ddro-$1-linux-$(uname -m)
mkdir -p dist
# Go's tools skip a folder that starts with a dot.
scratch=$(mktemp -d "$PWD/dist/.staging.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
root=$scratch/$name
mkdir -p "$root"/{lib,libexec,share/ddro}

say "linking"
# This linker drops the flag that points at this machine's libtorch, and looks beside the program.
cat >"$scratch/ld" <<'LINKER'
#!/usr/bin/env bash
exec $(go env CXX) "${@/#-Wl,-rpath,/-Wl,-rpath-link,}" '-Wl,-rpath,$ORIGIN/../lib'
LINKER
chmod +x "$scratch/ld"
go build -ldflags "$2 -s -extld '$scratch/ld'" -o "$root/libexec/ddro" .
go build -o "$scratch/demo" ./tools/demo

say "copying the libraries that it loads"
loaded=$(ldd "$scratch/demo" | sed -n 's/.* => \(.*\) (0x.*/\1/p' | xargs -d '\n' realpath)
from=$(dirname "$(grep '/libtorch_cpu.so$' <<<"$loaded")")
packages=${from%/lib}
packages=${packages%/torch}
mapfile -t libraries < <(grep -F "$packages/" <<<"$loaded")
# MKL picks one of these for the CPU at hand, at run time.
libraries+=("$from"/libmkl_{def,mc3,avx*,vml_*}.so.*)
cp "${libraries[@]}" "$root/lib"
find "$from" -maxdepth 1 -type l | while read -r link; do
  target=$(basename "$(realpath "$link")")
  if [ -f "$root/lib/$target" ]; then ln -s "$target" "$root/lib/${link##*/}"; fi
done
tools/licences.sh "$root/licenses" "$packages" "${libraries[@]}"

say "training the demo"
demo=$(DDRO_CACHE=$root/share/ddro "$scratch/demo")
"$root/libexec/ddro" -C "$demo" train >&2

DDRO_CACHE=$root/share/ddro tools/install.sh tools/launcher.sh "$root"
cp -R LICENSE README.md docs "$root"
chmod -R a+rX "$root"

say "compressing"
tar -C "$scratch" --owner=0 --group=0 --numeric-owner -czf "$scratch/archive" "$name"
mv "$scratch/archive" "dist/$name.tar.gz"
du -h "dist/$name.tar.gz"
