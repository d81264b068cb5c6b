// What only a GPU needs. It goes through libtorch's interfaces for any accelerator, and so builds without CUDA.
#include <ATen/Context.h>
#include <c10/core/CachingDeviceAllocator.h>

#include "guard.h"
#include "native.h"

namespace {
// Null where libtorch has no CUDA, or has not yet used it.
c10::DeviceAllocator *allocator() {
  if (!at::hasCUDA()) {
    return nullptr;
  }
  c10::DeviceAllocator *cuda = c10::getDeviceAllocator(c10::kCUDA);
  return cuda->initialized() ? cuda : nullptr;
}
} // namespace

void ddro_avoid_cudnn_attention(void) { at::globalContext().setSDPUseCuDNN(false); }

int ddro_cudnn_attention(void) { return at::globalContext().userEnabledCuDNNSDP(); }

char *ddro_gpu_peak(int64_t *bytes, int device) {
  return guard([&] {
    if (c10::DeviceAllocator *cuda = allocator()) {
      constexpr auto all = static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE);
      *bytes = cuda->getDeviceStats(device).allocated_bytes[all].peak;
      cuda->resetPeakStats(device);
    }
  });
}

// A failure here would hide the error that led to it, and the next operation reports it anyway.
void ddro_gpu_release(void) {
  free(guard([] {
    if (c10::DeviceAllocator *cuda = allocator()) {
      cuda->emptyCache();
    }
  }));
}
