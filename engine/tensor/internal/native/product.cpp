// Matrix products as tiles of one size, each done by libtorch's oneDNN micro-kernel or by a loop of tile.cpp.
//
// A packed batch has a new number of rows at every step, and at::linear compiles and caches a
// primitive for each shape, which costs more than a small model's products and a gigabyte of memory.
// Tiles need few kernels, give fp32 from bf16, and let a packed weight be laid out once.
#include <algorithm>

#include <ATen/Parallel.h>
#include <ATen/native/CPUBlas.h>
#include <ATen/ops/threshold_backward.h>

#include "kernel.h"
#include "tile.h"

namespace {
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

using Allocate = at::Tensor (*)(at::IntArrayRef, at::ScalarType);
at::Tensor passing(at::IntArrayRef shape, at::ScalarType type) { return at::empty(shape, type); }

// Lays a factor out as [tiles, depth, kSide], with the depth padded to a multiple of 32. Within each
// kDepth of that, a right factor's words are [depth, outer], and a left one's are [outer, depth].
at::Tensor lay_out(Factor f, bool pairs, bool right, Allocate allocate = passing) {
  int64_t depth = tiles(f.depth, 32) * 32, blocks = tiles(depth, kDepth), per_word = pairs ? 2 : 1;
  at::Tensor out = allocate({tiles(f.outer, kSide), depth, kSide}, pairs ? at::kBFloat16 : at::kFloat);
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

// Rounds n values, and then zeros, to multiples of a scale, the largest of them to ±most.
VECTORISED void quantise(WholeRow *__restrict to, const float *__restrict from, int64_t n, float most) {
  uint32_t largest = 0; // the bits of sizes are in their order, and a NaN's are above all
  for (int64_t i = 0; i < n; i++) largest = std::max<uint32_t>(largest, reinterpret_cast<const Word *>(from)[i] & 0x7fffffff);
  float size;
  std::memcpy(&size, &largest, sizeof size);
  float factor = most / std::max(size, 1e-30f);
  for (int64_t i = 0; i < n; i++) to->values[i] = static_cast<int32_t>(from[i] * factor + __builtin_copysignf(0.5f, from[i]));
  std::fill(to->values + n, to->values + kDeepest, 0);
  to->scale = size / most;
}

// lay_out for int8: [tiles, blocks, bytes], of kSide WholeRows each or one WholeColumns. The factor is not transposed.
at::Tensor lay_out_whole(Factor f, bool right, Allocate allocate = passing) {
  int64_t blocks = tiles(f.depth, kDeepest), bytes = right ? sizeof(WholeColumns) : kSide * sizeof(WholeRow);
  at::Tensor out = allocate({tiles(f.outer, kSide), blocks, bytes}, at::kChar);
  int8_t *all = out.data_ptr<int8_t>();
  parallel(out.size(0) * blocks, f.outer * f.depth, [&](int64_t task) {
    int64_t first = task / blocks * kSide, deep = task % blocks * kDeepest;
    int64_t n = std::min(kSide, f.outer - first), terms = std::min(kDeepest, f.depth - deep);
    const float *from = f.data + first * f.depth + deep;
    if (!right) {
      for (int64_t i = 0; i < n; i++) quantise(reinterpret_cast<WholeRow *>(all + task * bytes) + i, from + i * f.depth, terms, INT16_MAX);
      return;
    }
    WholeColumns &columns = *new (all + task * bytes) WholeColumns{};
    for (int64_t i = 0; i < n; i++) {
      WholeRow line;
      quantise(&line, from + i * f.depth, terms, INT8_MAX);
      for (int64_t k = 0; k < terms; k++) columns.values[k / 2][i][k % 2] = line.values[k];
      columns.scales[i] = line.scale;
    }
  });
  return out;
}

template <typename T> void multiply_by_library(const Block &b) {
  at::native::cpublas::brgemm(b.rows, kSide, b.terms, b.terms, kSide, kSide, !b.first, static_cast<const T *>(b.left),
                              static_cast<const T *>(b.right), b.sums, sizeof(T) == 2);
}

using Loop = void (*)(const Block &);
Loop fp32_loop = multiply_by_library<float>, int8_loop;

// A Finish is done to a product as it is written.
struct Finish {
  const float *addend; // or null
  bool rectify;
};

// Writes a tile's sums to their place in a matrix of some width.
VECTORISED void write(float *__restrict out, int64_t at, int64_t width, const float *sums, int64_t rows, int64_t columns, Finish finish) {
  for (; rows > 0; rows--, at += width, sums += kSide) {
    for (int64_t i = 0; i < columns; i++) {
      float sum = finish.addend ? finish.addend[at + i] + sums[i] : sums[i];
      out[at + i] = finish.rectify && sum < 0 ? 0 : sum;
    }
  }
}

// The larger factor is read once, and the smaller stays in the cache. A thread takes a run of tiles, whose weights follow each other.
void multiply(float *out, const at::Tensor &left, const at::Tensor &right, Factor f, int64_t columns, Finish finish) {
  bool whole = right.scalar_type() == at::kChar, pairs = right.scalar_type() == at::kBFloat16;
  Loop loop = whole ? int8_loop : pairs ? multiply_by_library<at::BFloat16> : fp32_loop;
  int64_t down = left.size(0), across = right.size(0), count = down * across, depth = tiles(f.depth, 32) * 32, most = whole ? kDeepest : kDepth;
  int64_t run = std::clamp<int64_t>(count / at::get_num_threads(), 1, down > 2 ? 4 : 16);
  auto blocks_of = [&](const at::Tensor &t) {
    int64_t size = t.element_size(), tile_bytes = t.stride(0) * size, block_bytes = whole ? t.size(2) : most * kSide * size;
    return [=, data = static_cast<const char *>(t.data_ptr())](int64_t tile, int64_t block) { return data + tile * tile_bytes + block * block_bytes; };
  };
  auto left_at = blocks_of(left), right_at = blocks_of(right);
  // Below 16 rows, the work is in reading the weights.
  parallel(tiles(count, run), std::max<int64_t>(f.outer, 16) * columns * depth / 8, [&](int64_t task) {
    alignas(64) float sums[kSide * kSide];
    for (int64_t tile = task * run; tile < std::min(count, (task + 1) * run); tile++) {
      int64_t i = down > across ? tile / across : tile % down, j = down > across ? tile % across : tile / down;
      int64_t height = std::min(kSide, f.outer - i * kSide);
      for (int64_t block = 0; block * most < depth; block++) {
        loop({sums, block == 0, height, std::min(most, depth - block * most), left_at(i, block), right_at(j, block)});
      }
      write(out, (i * columns + j) * kSide, columns, sums, height, std::min(kSide, columns - j * kSide), finish);
    }
    if (pairs) at::native::cpublas::brgemm_release(true);
  });
}

at::Tensor product(Factor left, const at::Tensor &right, int64_t columns, Finish finish = {}) {
  if (left.depth == 0) return at::zeros({left.outer, columns}, at::kFloat);
  at::Tensor out = at::empty({left.outer, columns}, at::kFloat);
  at::Tensor laid = right.scalar_type() == at::kChar ? lay_out_whole(left, false) : lay_out(left, right.scalar_type() == at::kBFloat16, false);
  multiply(floats(out), laid, right, left, columns, finish);
  return out;
}

at::Tensor product(Factor left, Factor right, bool pairs, Finish finish = {}) {
  return product(left, lay_out(right, pairs, true), right.outer, finish);
}
} // namespace

void ddro_choose_loops(int own_fp32) {
#ifdef __x86_64__
  fp32_loop = own_fp32 ? multiply_fp32_avx2 : multiply_by_library<float>;
  int8_loop = multiply_int8_avx2;
#endif
}

char *ddro_pack(void **out, void *weight, int bytes) {
  return guard([&] {
    at::Tensor w = values_at(weight);
    *out = new at::Tensor(bytes == 1 ? lay_out_whole(rows_of(w), true, lasting) : lay_out(rows_of(w), bytes == 2, true, lasting));
  });
}

char *ddro_linear_packed(void **out, void *x, void *packed, int64_t columns, void *addend, int rectify) {
  return guard([&] {
    at::Tensor added = addend ? values_at(addend) : at::Tensor();
    *out = new at::Tensor(product(rows_of(values_at(x)), tensor_at(packed), columns, {addend ? floats(added) : nullptr, rectify != 0}));
  });
}

char *ddro_linear(void **out, void *x, void *weight, int bf16, void *addend, int rectify) {
  return guard([&] {
    at::Tensor in = values_at(x), w = values_at(weight), added = addend ? values_at(addend) : at::Tensor();
    at::Tensor y = product(rows_of(in), rows_of(w), bf16, {addend ? floats(added) : nullptr, rectify != 0});
    at::Tensor rectified = rectify ? y.tensor_data() : at::Tensor();
    std::vector inputs{tensor_at(x), tensor_at(weight)};
    if (addend) inputs.push_back(tensor_at(addend));
    bool for_x = inputs[0].requires_grad(), for_weight = inputs[1].requires_grad();
    *out = attach(y, inputs, [=, count = inputs.size()](at::Tensor gradient) {
      if (rectify) gradient = at::threshold_backward(gradient, rectified, 0);
      std::vector<at::Tensor> gradients(count, gradient);
      gradients[0] = for_x ? product(rows_of(gradient), columns_of(w), bf16) : at::Tensor();
      gradients[1] = for_weight ? product(columns_of(gradient), columns_of(in), bf16) : at::Tensor();
      return gradients;
    });
  });
}
