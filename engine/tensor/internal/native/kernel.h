// What the fused CPU kernels share. They take and give contiguous fp32 tensors, and their results do
// not depend on the number of threads.
#if !defined(__clang__) && __GNUC__ < 12
#define __builtin_shufflevector(a, b, ...) __builtin_shuffle(a, b, decltype(a < b){__VA_ARGS__})
#endif

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include "guard.h"
#include "native.h"

// Compiles a loop for each width of vector, and picks one when the program starts.
#if defined(__x86_64__) && defined(__linux__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif
#define INLINE static inline __attribute__((always_inline))

// Runs tasks 0 to count-1 on libtorch's threads, or on this one if `work`, in multiplications, is little.
void parallel(int64_t count, int64_t work, const std::function<void(int64_t)> &task);

// Backward turns the gradient of an output into those of its inputs. One may be left undefined.
using Backward = std::function<std::vector<at::Tensor>(const at::Tensor &gradient)>;

// Gives an output its place in the autograd graph, if gradients are being recorded.
at::Tensor *attach(at::Tensor output, std::vector<at::Tensor> inputs, Backward backward);

// Memory for a packed weight, in huge pages where the system has them, so that reading it takes few walks of the page table.
at::Tensor lasting(at::IntArrayRef shape, at::ScalarType type);

// Draws from libtorch's generator, so that seeding it seeds these kernels too.
uint32_t draw_seed();

// The values at a handle, without their history.
inline at::Tensor values_at(void *handle) { return tensor_at(handle).tensor_data().contiguous(); }
inline float *floats(const at::Tensor &t) { return t.data_ptr<float>(); }

// What dropout multiplies element i by. It is a hash, so the backward pass needs no stored mask.
INLINE float kept(uint32_t seed, uint32_t i, float share) {
  uint32_t x = i * 0x9e3779b1u + seed;
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  int32_t keep = static_cast<int32_t>(x >> 8) >= static_cast<int32_t>(share * (1 << 24));
  return keep * (1 / (1 - share));
}

// e^x for x ≤ 0, to fp32's precision, in a form that vectorises.
INLINE float exponential(float x) {
  uint32_t magnitude;
  __builtin_memcpy(&magnitude, &x, 4);
  magnitude = std::min(magnitude, 0xc2200000u); // no lower than -40, which keeps products clear of slow subnormals
  __builtin_memcpy(&x, &magnitude, 4);
  int32_t n = static_cast<int32_t>(x * 1.44269504f - 0.5f);
  float r = x - n * 0.693359375f + n * 2.12194440e-4f;
  float series = 1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f + r / 5040.f))))));
  int32_t bits = (n + 127) << 23;
  float power;
  __builtin_memcpy(&power, &bits, 4);
  return series * power;
}

INLINE float dot(const float *a, const float *b, int64_t n) {
  typedef float Lanes __attribute__((vector_size(32), aligned(4)));
  Lanes even = {}, odd = {};
  int64_t i = 0;
  for (; i + 16 <= n; i += 16) {
    const Lanes *x = reinterpret_cast<const Lanes *>(a + i), *y = reinterpret_cast<const Lanes *>(b + i);
    even += x[0] * y[0];
    odd += x[1] * y[1];
  }
  Lanes s = even + odd;
  s += __builtin_shufflevector(s, s, 4, 5, 6, 7, 0, 1, 2, 3);
  s += __builtin_shufflevector(s, s, 2, 3, 0, 1, 6, 7, 4, 5);
  float sum = s[0] + s[1];
  for (; i < n; i++) sum += a[i] * b[i];
  return sum;
}

// to += factor·from
INLINE void add_scaled(float *to, const float *from, float factor, int64_t n) {
  typedef float Lanes __attribute__((vector_size(32), aligned(4)));
  int64_t i = 0;
  for (; i + 8 <= n; i += 8) *reinterpret_cast<Lanes *>(to + i) += factor * *reinterpret_cast<const Lanes *>(from + i);
  for (; i < n; i++) to[i] += factor * from[i];
}
