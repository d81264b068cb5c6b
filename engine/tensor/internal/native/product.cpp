// Matrix products as tiles of one size, each done by libtorch's oneDNN micro-kernel.
//
// A packed batch has a new number of rows at every step, and at::linear compiles and caches a
// primitive for each shape, which costs more than a small model's products and a gigabyte of memory.
// Tiles need few kernels, give fp32 from bf16, and let a packed weight be laid out once.
#include <algorithm>

#include <ATen/native/CPUBlas.h>

#include "kernel.h"

namespace {
constexpr int64_t kSide = 64; // a tile's rows and columns
constexpr int64_t kDeepest = 256;
// The terms that one call sums. The AVX2 kernel crosses a tile in strips, and is an eighth faster with half as many.
#ifdef __x86_64__
const int64_t kDepth = (__builtin_cpu_init(), __builtin_cpu_supports("avx512f")) ? kDeepest : kDeepest / 2;
#else
const int64_t kDepth = kDeepest;
#endif

int64_t tiles(int64_t n, int64_t size) { return (n + size - 1) / size; }

// A Factor is a matrix [outer, depth] that is summed over its depth. It is stored either way round.
struct Factor {
  const float *data;
  int64_t outer, depth;
  bool transposed;
};

Factor rows_of(const at::Tensor &t) { return {floats(t), t.size(0), t.size(1), false}; }
Factor columns_of(const at::Tensor &t) { return {floats(t), t.size(1), t.size(0), true}; }

// A word is one fp32, or two bf16 that are neighbours in depth.
typedef uint32_t Word __attribute__((may_alias));
INLINE Word rounded(Word bits) { return (bits + 0x7fff + (bits >> 16 & 1)) >> 16; }

// Converts lines of a factor's storage to lines of words, zeroing each up to `width`.
VECTORISED void convert(Word *__restrict to, int64_t width, const Word *from, int64_t stride, int64_t lines, int64_t n,
                        bool pairs, bool transposed) {
  for (int64_t line = 0; line < lines; to += width, line++, from += stride) {
    int64_t i = 0;
    if (!pairs) {
      for (; i < n; i++) to[i] = from[i];
    } else if (!transposed) {
      for (; i < n / 2; i++) to[i] = rounded(from[2 * i]) | rounded(from[2 * i + 1]) << 16;
      if (n % 2) to[i++] = rounded(from[n - 1]);
    } else if (line + 1 < lines) {
      for (; i < n; i++) to[i] = rounded(from[i]) | rounded(from[stride + i]) << 16;
      line++, from += stride;
    } else {
      for (; i < n; i++) to[i] = rounded(from[i]);
    }
    for (; i < width; i++) to[i] = 0;
  }
}

// Both sizes are multiples of 16. Four perfect shuffles transpose a square of that side.
VECTORISED void transpose(Word *to, const Word *from, int64_t rows, int64_t columns) {
  typedef uint32_t Line __attribute__((vector_size(64), aligned(4), may_alias));
  for (int64_t r = 0; r < rows; r += 16) {
    for (int64_t c = 0; c < columns; c += 16) {
      Line a[16], b[16];
      for (int i = 0; i < 16; i++) a[i] = *reinterpret_cast<const Line *>(from + (r + i) * columns + c);
#pragma GCC unroll 4
      for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 8; i++) {
          b[2 * i] = __builtin_shufflevector(a[i], a[i + 8], 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
          b[2 * i + 1] = __builtin_shufflevector(a[i], a[i + 8], 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
        }
        for (int i = 0; i < 16; i++) a[i] = b[i];
      }
      for (int i = 0; i < 16; i++) *reinterpret_cast<Line *>(to + (c + i) * rows + r) = a[i];
    }
  }
}

// Lays a factor out as [tiles, depth, kSide], with the depth padded to a multiple of 32. Within each
// kDepth of that, a right factor's words are [depth, outer], and a left one's are [outer, depth].
at::Tensor lay_out(Factor f, bool pairs, bool right) {
  int64_t depth = tiles(f.depth, 32) * 32, blocks = tiles(depth, kDepth), per_word = pairs ? 2 : 1;
  at::Tensor out = at::empty({tiles(f.outer, kSide), depth, kSide}, pairs ? at::kBFloat16 : at::kFloat);
  Word *words = static_cast<Word *>(out.data_ptr());
  int64_t sides = out.size(0);
  parallel(sides * blocks, f.outer * f.depth, [&](int64_t task) {
    // Neighbouring tasks read neighbouring memory.
    int64_t first = (f.transposed ? task % sides : task / blocks) * kSide, deep = (f.transposed ? task / sides : task % blocks) * kDepth;
    int64_t n = std::min(kSide, f.outer - first), terms = std::min(kDepth, f.depth - deep);
    int64_t length = std::min(kDepth, depth - deep) / per_word;
    alignas(64) Word scratch[kSide * kDeepest];
    Word *place = words + (first * depth + deep * kSide) / per_word, *to = f.transposed == right ? place : scratch;
    const Word *from = reinterpret_cast<const Word *>(f.data);
    if (f.transposed) {
      convert(to, kSide, from + deep * f.outer + first, f.outer, terms, n, pairs, true);
      std::fill(to + tiles(terms, per_word) * kSide, to + length * kSide, 0);
      if (!right) transpose(place, scratch, length, kSide);
    } else {
      convert(to, length, from + first * f.depth + deep, f.depth, n, terms, pairs, false);
      if (right) std::fill(to + n * length, to + kSide * length, 0), transpose(place, scratch, kSide, length);
    }
  });
  return out;
}

template <typename T> void multiply(float *out, const at::Tensor &left, const at::Tensor &right, int64_t rows, int64_t columns) {
  constexpr bool pairs = sizeof(T) == 2;
  int64_t depth = left.size(1), down = left.size(0), across = right.size(0);
  const T *a = left.data_ptr<T>(), *b = right.data_ptr<T>();
  parallel(down * across, rows * columns * depth / 8, [&](int64_t task) {
    // The larger factor is read once, and the smaller stays in the cache.
    int64_t row = (down > across ? task / across : task % down) * kSide, column = (down > across ? task % across : task / down) * kSide;
    int64_t height = std::min(kSide, rows - row), width = std::min(kSide, columns - column);
    alignas(64) float tile[kSide * kSide];
    for (int64_t deep = 0; deep < depth; deep += kDepth) {
      int64_t terms = std::min(kDepth, depth - deep);
      at::native::cpublas::brgemm(height, kSide, terms, terms, kSide, kSide, deep > 0, a + row * depth + deep * kSide,
                                  b + column * depth + deep * kSide, tile, pairs);
    }
    at::native::cpublas::brgemm_release(pairs);
    for (int64_t i = 0; i < height; i++) std::memcpy(out + (row + i) * columns + column, tile + i * kSide, width * sizeof(float));
  });
}

at::Tensor product(Factor left, const at::Tensor &right, int64_t columns) {
  bool pairs = right.scalar_type() == at::kBFloat16;
  if (left.depth == 0) return at::zeros({left.outer, columns}, at::kFloat);
  at::Tensor out = at::empty({left.outer, columns}, at::kFloat);
  (pairs ? multiply<at::BFloat16> : multiply<float>)(floats(out), lay_out(left, pairs, false), right, left.outer, columns);
  return out;
}

at::Tensor product(Factor left, Factor right, bool pairs) { return product(left, lay_out(right, pairs, true), right.outer); }
} // namespace

char *ddro_pack(void **out, void *weight, int bf16) {
  return guard([&] { *out = new at::Tensor(lay_out(rows_of(values_at(weight)), bf16, true)); });
}

char *ddro_linear_packed(void **out, void *x, void *packed, int64_t columns) {
  return guard([&] { *out = new at::Tensor(product(rows_of(values_at(x)), tensor_at(packed), columns)); });
}

char *ddro_linear(void **out, void *x, void *weight, int bf16) {
  return guard([&] {
    at::Tensor in = values_at(x), w = values_at(weight);
    *out = attach(product(rows_of(in), rows_of(w), bf16), {tensor_at(x), tensor_at(weight)}, [=](const at::Tensor &gradient) {
      return std::vector{product(rows_of(gradient), columns_of(w), bf16), product(columns_of(gradient), columns_of(in), bf16)};
    });
  });
}
