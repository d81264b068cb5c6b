// Settings of the whole process: its allocator, threads and random state.
#include <dlfcn.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <torch/version.h>

#include "guard.h"
#include "native.h"

#ifdef __GLIBC__
// By default glibc returns every large tensor to the kernel, and faults it in again at the next
// step, which takes a third of a step with wide logits.
__attribute__((constructor)) static void keep_freed_memory() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 1 << 30);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
}
#endif

const char *ddro_version(void) { return TORCH_VERSION; }

void ddro_set_threads(int threads) {
  at::set_num_threads(threads);
  // LLVM's OpenMP otherwise spins for 200 ms after each call, so that typing would burn a core.
  if (void *set = dlsym(RTLD_DEFAULT, "kmp_set_blocktime")) {
    reinterpret_cast<void (*)(int)>(set)(1);
  }
}

char *ddro_seed(uint64_t seed) {
  return guard([&] { at::manual_seed(seed); });
}
