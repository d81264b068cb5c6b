// What a BERT needs beyond T5's kernels: products with a bias, attention over whole sequences, and the exact GELU. None has a gradient.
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

FMA void exact_gelu(float *out, const float *x, int64_t count) {
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) *(Lanes *)(out + i) = gelu(*(const Lanes *)(x + i));
  for (; i < count; i++) out[i] = gelu(Lanes{} + x[i])[0];
}

// A packed fp32 weight is [tiles, depth, kTile], as product.cpp lays it out.
constexpr int64_t kTile = 64, kBlockRows = 6, kBlockDepth = 768;

// Rows × 16 elements of out = start + x·weight. Six rows fill AVX2's registers.
template <int Rows>
FMA void affine_block(float *out, int64_t out_width, const float *start, int64_t start_width, const float *x, int64_t x_width,
                      const float *weight, int64_t terms) {
  Lanes sums[Rows][2];
#pragma GCC unroll 6
  for (int r = 0; r < Rows; r++) sums[r][0] = *(const Lanes *)(start + r * start_width), sums[r][1] = *(const Lanes *)(start + r * start_width + 8);
#pragma GCC unroll 4
  for (int64_t k = 0; k < terms; k++) {
    Lanes low = *(const Lanes *)(weight + k * kTile), high = *(const Lanes *)(weight + k * kTile + 8);
#pragma GCC unroll 6
    for (int r = 0; r < Rows; r++) sums[r][0] += x[r * x_width + k] * low, sums[r][1] += x[r * x_width + k] * high;
  }
#pragma GCC unroll 6
  for (int r = 0; r < Rows; r++) *(Lanes *)(out + r * out_width) = sums[r][0], *(Lanes *)(out + r * out_width + 8) = sums[r][1];
}

// One tile's columns of some rows. It reads x where it lies, and writes straight to out.
void affine_tile(float *out, int64_t out_width, const float *bias, const float *x, int64_t rows, int64_t depth, const float *tile, int64_t columns) {
  constexpr decltype(&affine_block<1>) blocks[] = {affine_block<1>, affine_block<2>, affine_block<3>, affine_block<4>, affine_block<5>, affine_block<6>};
  for (int64_t deep = 0; deep < depth; deep += kBlockDepth) {
    for (int64_t row = 0; row < rows; row += kBlockRows) {
      auto block = blocks[std::min(kBlockRows, rows - row) - 1];
      for (int64_t column = 0; column < columns; column += 16) {
        float *to = out + row * out_width + column;
        block(to, out_width, deep ? to : bias + column, deep ? out_width : 0, x + row * depth + deep, depth, tile + deep * kTile + column,
              std::min(kBlockDepth, depth - deep));
      }
    }
  }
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

char *ddro_affine(void **out, void *input, void *packed, void *biases) {
  return guard([&] {
    at::Tensor x = values_at(input), weight = tensor_at(packed), bias = values_at(biases);
    int64_t rows = x.size(0), depth = x.size(1), width = bias.numel(), tiles = weight.size(0), each = 32 * kBlockRows;
    at::Tensor y = at::empty({rows, width}, at::kFloat);
    parallel((rows + each - 1) / each * tiles, rows * depth * width / 8, [&](int64_t task) {
      int64_t row = task / tiles * each, column = task % tiles * kTile;
      affine_tile(floats(y) + row * width + column, width, floats(bias) + column, floats(x) + row * depth, std::min(each, rows - row), depth,
                  floats(weight) + column * weight.size(1), std::min(kTile, width - column));
    });
    *out = new at::Tensor(y);
  });
}

char *ddro_exact_gelu(void **out, void *input) {
  return guard([&] {
    at::Tensor x = values_at(input), y = at::empty(x.sizes(), at::kFloat);
    int64_t count = x.numel(), each = 1 << 15;
    parallel((count + each - 1) / each, count, [&](int64_t task) {
      exact_gelu(floats(y) + task * each, floats(x) + task * each, std::min(each, count - task * each));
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
