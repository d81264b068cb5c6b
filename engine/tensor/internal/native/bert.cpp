// What a BERT needs beyond T5's kernels: attention over whole sequences, and the exact GELU. Neither has a gradient.
#include <algorithm>

#include "kernel.h"

// The fused kernels run only where there is AVX2, and each such CPU has FMA.
#ifdef __x86_64__
#define FMA __attribute__((target("avx2,fma")))
#else
#define FMA
#endif

namespace {
typedef float Lanes __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t Integers __attribute__((vector_size(32)));

// e^x for x ≤ 0, to fp32's precision.
FMA INLINE Lanes exponential(Lanes x) {
  x = x < -40.f ? Lanes{} - 40.f : x; // which keeps products clear of slow subnormals
  Integers n = __builtin_convertvector(x * 1.44269504f - 0.5f, Integers);
  Lanes whole = __builtin_convertvector(n, Lanes), r = x - whole * 0.693359375f + whole * 2.12194440e-4f;
  Lanes series = 1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f))))));
  return series * (Lanes)((n + 127) << 23);
}

// x·Φ(x), with Abramowitz and Stegun's 7.1.26 for the tail, which is within 1e-7.
FMA INLINE Lanes gelu(Lanes x) {
  Lanes size = x < 0 ? -x : x, t = 1 / (1 + 0.231641888f * size);
  Lanes series = t * (0.127414796f + t * (-0.142248368f + t * (0.710706871f + t * (-0.726576014f + t * 0.530702714f))));
  return (x > 0 ? x : Lanes{}) - size * series * exponential(-0.5f * x * x);
}

FMA void add_gelu(float *out, const float *x, const float *bias, int64_t width) {
  int64_t i = 0;
  for (; i + 8 <= width; i += 8) *(Lanes *)(out + i) = gelu(*(const Lanes *)(x + i) + *(const Lanes *)(bias + i));
  for (; i < width; i++) out[i] = gelu(Lanes{} + (x[i] + bias[i]))[0];
}

// Attention takes 16 queries at a time, one in each lane, so that a softmax never sums across lanes.
constexpr int64_t kQueries = 16, kStep = 4;
struct Column {
  Lanes low, high;
};

// out[i] = Σⱼ a[i·down + j·across] · b[j], for i below `rows`, which is a multiple of kStep.
FMA INLINE void multiply(Column *out, const float *a, int64_t down, int64_t across, const Column *b, int64_t rows, int64_t terms) {
  for (int64_t i = 0; i < rows; i += kStep, a += kStep * down) {
    Column sums[kStep] = {};
    for (int64_t j = 0; j < terms; j++) {
      for (int64_t s = 0; s < kStep; s++) {
        float factor = a[s * down + j * across];
        sums[s].low += factor * b[j].low;
        sums[s].high += factor * b[j].high;
      }
    }
    for (int64_t s = 0; s < kStep; s++) out[i + s] = sums[s];
  }
}

// Turns scores into weights that are not yet normalised, and returns their sums.
FMA INLINE Column weigh(Column *scores, int64_t keys) {
  Column top = scores[0], sum = {};
  for (int64_t k = 1; k < keys; k++) {
    top.low = scores[k].low > top.low ? scores[k].low : top.low;
    top.high = scores[k].high > top.high ? scores[k].high : top.high;
  }
  for (int64_t k = 0; k < keys; k++) {
    scores[k] = {exponential(scores[k].low - top.low), exponential(scores[k].high - top.high)};
    sum.low += scores[k].low;
    sum.high += scores[k].high;
  }
  return sum;
}

// One head of one sequence. A row of queries or of out has `inner` floats, and one of keys_values twice that.
FMA void attend(float *out, const float *queries, int64_t count, const float *keys_values, int64_t length, int64_t inner, int64_t size) {
  int64_t rows = (length + kStep - 1) / kStep * kStep, width = (size + kStep - 1) / kStep * kStep;
  std::vector<float> scratch(2 * rows * width + (2 * width + rows) * kQueries);
  // Copied, since rows that lie so far apart would evict each other from the cache.
  float *keys = scratch.data(), *values = keys + rows * width;
  for (int64_t k = 0; k < length; k++) {
    std::copy_n(keys_values + 2 * k * inner, size, keys + k * width);
    std::copy_n(keys_values + (2 * k + 1) * inner, size, values + k * width);
  }
  float *asked = values + rows * width, *mixed = asked + width * kQueries; // [width, kQueries]
  Column *scores = (Column *)(mixed + width * kQueries);                   // [rows, kQueries]
  for (int64_t first = 0; first < count; first += kQueries) {
    int64_t n = std::min(kQueries, count - first);
    for (int64_t q = 0; q < n; q++) {
      for (int64_t d = 0; d < size; d++) asked[d * kQueries + q] = queries[(first + q) * inner + d];
    }
    multiply(scores, keys, width, 1, (Column *)asked, rows, size);
    Column sum = weigh(scores, length);
    multiply((Column *)mixed, values, 1, width, scores, width, length);
    for (int64_t q = 0; q < n; q++) {
      float share = 1 / (q < 8 ? sum.low[q] : sum.high[q - 8]);
      for (int64_t d = 0; d < size; d++) out[(first + q) * inner + d] = mixed[d * kQueries + q] * share;
    }
  }
}
} // namespace

char *ddro_add_gelu(void **out, void *input, void *biases) {
  return guard([&] {
    at::Tensor x = values_at(input), bias = values_at(biases), y = at::empty(x.sizes(), at::kFloat);
    int64_t rows = x.size(0), width = x.size(1), each = 32;
    float *to = floats(y), *from = floats(x), *added = floats(bias);
    parallel((rows + each - 1) / each, x.numel(), [&](int64_t task) {
      for (int64_t row = task * each; row < std::min(rows, (task + 1) * each); row++) add_gelu(to + row * width, from + row * width, added, width);
    });
    *out = new at::Tensor(y);
  });
}

char *ddro_attend_whole(void **out, void *queries, void *keys_values, const int64_t *query_starts, const int64_t *key_starts,
                        int64_t sequences, int64_t heads) {
  return guard([&] {
    at::Tensor q = values_at(queries), kv = values_at(keys_values), mixed = at::empty(q.sizes(), at::kFloat);
    int64_t inner = q.size(1), size = inner / heads;
    parallel(sequences * heads, kv.numel(), [&](int64_t task) {
      int64_t s = task / heads, column = task % heads * size, at = query_starts[s] * inner + column;
      attend(floats(mixed) + at, floats(q) + at, query_starts[s + 1] - query_starts[s], floats(kv) + 2 * key_starts[s] * inner + column,
             key_starts[s + 1] - key_starts[s], inner, size);
    });
    *out = new at::Tensor(mixed);
  });
}
