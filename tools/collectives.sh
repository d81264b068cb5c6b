#!/usr/bin/env bash
# Prints the cgo flags with which engine/tensor/internal/c10d binds a libtorch's collectives: Gloo and
# NCCL, Gloo alone, or neither. One process needs neither, so whatever does not compile is left out.
#
# usage: tools/collectives.sh LIBTORCH CACHE
set -euo pipefail
shopt -s nullglob

libtorch=$1
package=$(cd "$(dirname "$0")/../engine/tensor/internal/c10d" && pwd)

say() { printf 'setup: %s\n' "$*" >&2; }
exports() { grep -qsF "$2" /dev/null "$libtorch/lib/$1".{so,dylib}; }

gloo=(-std=c++17 -DUSE_DISTRIBUTED -DUSE_C10D_GLOO "-I$libtorch/include" "-I$libtorch/include/torch/csrc/api/include")
nccl=("${gloo[@]}" -DUSE_C10D_NCCL)
# CUDA's headers: pip's, conda's, and a toolkit's.
for dir in "$libtorch"/../nvidia/*/include "$libtorch"/targets/*/include "${CUDA_HOME:-/usr/local/cuda}/include"; do
  if [ -d "$dir" ]; then nccl+=("-I$(cd "$dir" && pwd)"); fi
done

# The size of NCCL's options follows its version, so only the nccl.h that came with libtorch will do.
has_nccl_header() { [ -f "$libtorch/include/nccl.h" ] || [ -f "$libtorch/../nvidia/nccl/include/nccl.h" ]; }

# Prints the flags, if the package compiles with them.
try() {
  local libraries=$1 compiler
  shift
  read -ra compiler <<<"$(go env CXX)"
  "${compiler[@]}" -fsyntax-only -w "-I$package" "$@" "$package/c10d.cpp" 2>>"$answer.log" || return 1
  printf '// #cgo CXXFLAGS:%s\n' "$(printf ' "%s"' "$@")"
  printf '// #cgo LDFLAGS: "-L%s/lib" "-Wl,-rpath,%s/lib" %s\n' "$libtorch" "$libtorch" "$libraries"
}

probe() {
  if ! exports libtorch_cpu ProcessGroupGloo23createDeviceForHostname; then
    say "this libtorch has no Gloo, so a run will train in one process"
    return
  fi
  if exports libtorch_cuda 4c10d16ProcessGroupNCCLC1; then
    if has_nccl_header && try '-ltorch_cuda -lc10_cuda -ltorch_cpu -lc10' "${nccl[@]}"; then return; fi
    say "NCCL's or CUDA's headers are missing, so GPUs will exchange gradients through the host: see docs/processes.md"
  fi
  try '-ltorch_cpu -lc10' "${gloo[@]}" || say "this libtorch's Gloo does not compile, so a run will train in one process: see $answer.log"
}

answer=$2/collectives-$({ echo "${nccl[@]}"; ls -l "$libtorch"/lib/libtorch_c*; cat "$0" "$package"/{c10d.cpp,gloo/names.h}; } | cksum | cut -d' ' -f1)
if [ ! -f "$answer" ]; then
  probe >"$answer.$$"
  mv "$answer.$$" "$answer"
fi
cat "$answer"
