#!/usr/bin/env bash
# Finds or fetches libtorch, and points this checkout's Go tools at it.
#
# gotch's sources hard-code CUDA and libtorch 2.1, so a mended copy is kept in the user's cache
# folder and a git-ignored go.work names it. Each step is finished by a rename or a marker file,
# so the script can be interrupted and run again. docs/install.md explains LIBTORCH, DDRO_CUDA and
# DDRO_CACHE.
set -euo pipefail

torch_version=2.10.0
gotch=github.com/sugarme/gotch
gotch_version=v0.9.1

root=$(cd "$(dirname "$0")/.." && pwd)
cache=${DDRO_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ddro}
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)
bindings=$root/engine/tensor/internal

say() { printf 'setup: %s\n' "$*" >&2; }
fail() {
  say "$*"
  exit 1
}
have() { command -v "$1" >/dev/null 2>&1; }

# Once fetched, a CUDA build stays the choice: a cluster's login node has no GPU to show for it.
wants_cuda() {
  if [ -n "${DDRO_CUDA:-}" ]; then
    [ "$DDRO_CUDA" != 0 ]
  else
    compgen -G "$cache/libtorch-$torch_version-*-cuda/.complete" >/dev/null || nvidia-smi -L >/dev/null 2>&1
  fi
}

# Prints the folder, at or under $1, that holds libtorch's include/ and lib/.
libtorch_under() {
  local dir
  for dir in "$1" "$1/torch" "$1"/lib/python*/site-packages/torch; do
    if [ -f "$dir/include/torch/csrc/api/include/torch/torch.h" ] &&
      { [ -f "$dir/lib/libtorch_cpu.so" ] || [ -f "$dir/lib/libtorch_cpu.dylib" ]; }; then
      (cd "$dir" && pwd)
      return
    fi
  done
  return 1
}

fetch_conda() {
  local client build='cpu_generic*'
  for client in micromamba mamba conda ''; do
    if have "$client"; then break; fi
  done
  [ -n "$client" ] || return 1
  if wants_cuda; then
    build='cuda*'
    # The solver offers a CUDA build only where it finds a driver, or is told of one.
    have nvidia-smi || export CONDA_OVERRIDE_CUDA=${CONDA_OVERRIDE_CUDA:-12.9}
  elif [ "$(uname -sm)" = "Linux x86_64" ]; then
    build='cpu_mkl*'
  fi
  say "fetching libtorch $torch_version ($build) from conda-forge with $client, into $1"
  rm -rf "$1"
  # Both calls name the build, or else the solver may swap it for a CPU one to suit the headers.
  local request=(--yes --quiet --prefix "$1" --override-channels --channel conda-forge "libtorch=$torch_version=$build")
  "$client" create "${request[@]}" >&2 || return 1
  if wants_cuda; then
    "$client" install "${request[@]}" cuda-crt cuda-cudart-dev libcublas-dev libcusolver-dev libcusparse-dev >&2 ||
      say "going on without CUDA's headers, which only NCCL's binding includes"
  fi
}

fetch_pip() {
  local pip needed=nvidia- nvidia
  for pip in 'python3 -m pip' pip3 pip ''; do
    if [ -n "$pip" ] && $pip --version >/dev/null 2>&1; then break; fi
  done
  [ -n "$pip" ] || return 1
  say "fetching PyTorch $torch_version with pip, into $1"
  rm -rf "$1"
  $pip install --no-compile --no-deps --target "$1" "torch==$torch_version" >&2 || return 1
  [ -f "$1/torch/lib/libtorch_cuda.so" ] || return 0
  if ! wants_cuda; then
    # The wheel's CPU half needs only two small NVIDIA libraries, out of more than 4 GB.
    needed='nvidia-cuda-\(runtime\|cupti\)'
    rm -f "$1"/torch/lib/libtorch{,_cuda,_cuda_linalg,_nvshmem,_python}.so
  fi
  nvidia=$(sed -n "s/^Requires-Dist: \(${needed}[^; ]*\).*/\1/p" "$1"/torch-*.dist-info/METADATA)
  if wants_cuda; then
    # NCCL's binding includes headers from two more wheels, which are numbered like these two.
    nvidia="$nvidia $(sed -n 's/cuda-nvrtc/cuda-nvcc/p; s/cuda-runtime/cuda-cccl/p' <<<"$nvidia")"
  fi
  # shellcheck disable=SC2086 # one word a package
  $pip install --no-compile --no-deps --target "$1" $nvidia >&2
}

find_libtorch() {
  local source dir flavour=''
  # pip and conda turn an interrupt into a failure, which would start the next source.
  trap 'exit 130' INT
  if [ -n "${LIBTORCH:-}" ]; then
    libtorch_under "$LIBTORCH" ||
      fail "LIBTORCH=$LIBTORCH holds no libtorch: name a folder with include/ and lib/, or a PyTorch install"
    return
  fi
  if wants_cuda; then flavour=-cuda; fi
  for source in conda pip; do
    dir=$cache/libtorch-$torch_version-$source$flavour
    if [ -f "$dir/.complete" ] && libtorch_under "$dir"; then return; fi
  done
  for source in conda pip; do
    dir=$cache/libtorch-$torch_version-$source$flavour
    if "fetch_$source" "$dir" && libtorch_under "$dir"; then
      touch "$dir/.complete"
      return
    fi
    say "no libtorch to be had through $source"
  done
  fail "install micromamba, mamba, conda or pip, or set LIBTORCH to a libtorch folder or a PyTorch install"
}

# Copies gotch's C binding to $1, without the three calls that libtorch has since changed.
mend_gotch() {
  local from staging=$1.$$
  say "mending a copy of gotch $gotch_version in $1"
  (cd "$root" && GOWORK=off go mod download "$gotch")
  from=$(cd "$root" && GOWORK=off go list -m -f '{{.Dir}}' "$gotch")
  rm -rf "$staging"
  mkdir -p "$staging"
  cp -R "$from/libtch" "$from/go.mod" "$from/LICENSE" "$staging"
  chmod -R u+w "$staging"
  awk '
    /^void atg__(cslt_sparse_mm|scaled_mm|scaled_mm_out)\(/ {
      print $0 " torch_last_err = strdup(\"not built\"); }"; skip = 1; next
    }
    skip { if ($0 == "}") skip = 0; next }
    { print }
  ' "$from/libtch/torch_api_generated.cpp.h" >"$staging/libtch/torch_api_generated.cpp.h"
  cat >"$staging/libtch/lib.go" <<EOF
package libtch

// #cgo CFLAGS: -O1 -g0 -w
// #cgo CXXFLAGS: -O1 -g0 -w $compile_flags
// #cgo LDFLAGS: $link_flags
import "C"
EOF
  mv "$staging" "$1"
}

# Writes standard input to $1, unless it is already there: a new time would rebuild for nothing.
update() {
  local text
  text=$(cat)
  if [ ! -f "$1" ] || [ "$text" != "$(cat "$1")" ]; then
    printf '%s\n' "$text" >"$1.$$"
    mv "$1.$$" "$1"
  fi
}

have go || fail "Go is not installed"
have "$(go env CXX | cut -d' ' -f1)" || fail "no C++ compiler: install g++ or clang"

libtorch=$(find_libtorch)
version=$(awk '/define TORCH_VERSION_(MAJOR|MINOR|PATCH)/ { printf "%s%s", dot, $3; dot = "." }' \
  "$libtorch"/include/torch/{headeronly,csrc/api/include/torch}/version.h 2>/dev/null || true)
case $version in
  2.1[0-9].*) ;;
  *) fail "$libtorch holds libtorch ${version:-of an unknown version}; ddro needs 2.10 or later" ;;
esac

compile_flags="-std=c++17 \"-I$libtorch/include\" \"-I$libtorch/include/torch/csrc/api/include\""
link_flags="\"-L$libtorch/lib\" \"-Wl,-rpath,$libtorch/lib\""
if [ "$(uname -s)" = Linux ]; then
  # libtorch.so exports nothing that we call, but it is what loads the CUDA half.
  link_flags="$link_flags -Wl,--no-as-needed"
fi
if compgen -G "$libtorch/lib/libtorch.*" >/dev/null; then link_flags="$link_flags -ltorch"; fi
link_flags="$link_flags -ltorch_cpu -lc10"

copy=$cache/gotch-$gotch_version-$(printf '%s' "$version $compile_flags $link_flags" | cksum | cut -d' ' -f1)
[ -d "$copy" ] || mend_gotch "$copy"

update "$bindings/native/flags.go" <<EOF
// Code generated by tools/setup.sh. DO NOT EDIT.

package native

// #cgo CXXFLAGS: $compile_flags
// #cgo LDFLAGS: $link_flags
import "C"
EOF
collectives=$("$root/tools/collectives.sh" "$libtorch" "$cache")
update "$bindings/c10d/flags.go" <<EOF
// Code generated by tools/setup.sh. DO NOT EDIT.

package c10d

$collectives
import "C"
EOF
update "$root/go.work" <<EOF
go $(awk '$1 == "go" { print $2 }' "$root/go.mod")

use .

replace $gotch => "$copy"
EOF

cd "$root"
if [ "$(go list -f '{{.Stale}}' "$gotch/libtch")" = true ]; then
  say "fetching Go modules, and compiling gotch against libtorch $version: about three minutes, once"
  GOWORK=off go mod download
  go build "$gotch/libtch"
  say "ready, with libtorch $version from $libtorch"
fi
