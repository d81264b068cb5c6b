// A few rows take less time to multiply than their weights take to arrive from memory. So each loop asks for
// the next block while it works on this one, and a product costs the longer of the two times and not their sum.
#ifdef __x86_64__
#include "tile.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))
#define UNROLLED _Pragma("GCC unroll 6")

namespace {
// A patch is up to 6 rows by 16 columns, whose sums fill the registers.
constexpr int64_t kHeight = 6, kWidth = 16;

// Ahead is the part of the next block that a patch fetches: so many bytes at each step.
struct Ahead {
  const char *at;
  int64_t step;
};

AVX2 inline void finish(const Block &b, int64_t row, int64_t column, __m256 sum) {
  float *to = b.sums + row * kSide + column;
  _mm256_storeu_ps(to, b.first ? sum : sum + _mm256_loadu_ps(to));
}

// Terms is 0 where it is not known when this is compiled.
template <int Rows, int Terms> AVX2 void fp32_patch(Block b, int64_t row, int64_t column, Ahead ahead) {
  const int64_t terms = Terms ? Terms : b.terms;
  const float *left = static_cast<const float *>(b.left) + row * terms, *right = static_cast<const float *>(b.right) + column;
  __m256 sums[Rows][2] = {};
#pragma GCC unroll 4
  for (int64_t k = 0; k < terms; k++, ahead.at += ahead.step) {
    _mm_prefetch(ahead.at, _MM_HINT_T1);
    __m256 low = _mm256_loadu_ps(right + k * kSide), high = _mm256_loadu_ps(right + k * kSide + 8);
    UNROLLED for (int r = 0; r < Rows; r++) {
      __m256 x = _mm256_set1_ps(left[r * terms + k]);
      sums[r][0] = _mm256_fmadd_ps(x, low, sums[r][0]), sums[r][1] = _mm256_fmadd_ps(x, high, sums[r][1]);
    }
  }
  UNROLLED for (int r = 0; r < Rows; r++) finish(b, row + r, column, sums[r][0]), finish(b, row + r, column + 8, sums[r][1]);
}

// sum += the products of pairs. Left to itself, GCC multiplies far ahead of its additions and spills the sums.
AVX2 inline void add_pairs(__m256i &sum, __m256i x, __m256i y) {
  __m256i products;
  asm("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0" : "+x"(sum), "=&x"(products) : "x"(x), "x"(y));
}

template <int Rows> AVX2 void int8_patch(Block b, int64_t row, int64_t column, Ahead ahead) {
  const WholeRow *left = static_cast<const WholeRow *>(b.left) + row;
  const WholeColumns &right = *static_cast<const WholeColumns *>(b.right);
  __m256i sums[Rows][2] = {};
#pragma GCC unroll 2
  for (int64_t k = 0; k < b.terms / 2; k++, ahead.at += ahead.step) {
    _mm_prefetch(ahead.at, _MM_HINT_T1);
    const __m128i *bytes = reinterpret_cast<const __m128i *>(right.values[k][column]);
    __m256i low = _mm256_cvtepi8_epi16(_mm_loadu_si128(bytes)), high = _mm256_cvtepi8_epi16(_mm_loadu_si128(bytes + 1));
    UNROLLED for (int r = 0; r < Rows; r++) {
      int32_t pair;
      __builtin_memcpy(&pair, left[r].values + 2 * k, 4);
      __m256i x = _mm256_set1_epi32(pair);
      add_pairs(sums[r][0], x, low), add_pairs(sums[r][1], x, high);
    }
  }
  UNROLLED for (int r = 0; r < Rows; r++) {
    UNROLLED for (int c = 0; c < 2; c++) {
      __m256 sum;
      asm("vcvtdq2ps %1, %0" : "=x"(sum) : "x"(sums[r][c])); // likewise
      finish(b, row + r, column + 8 * c, sum * left[r].scale * _mm256_loadu_ps(right.scales + column + 8 * c));
    }
  }
}

using Patch = void (*)(Block, int64_t, int64_t, Ahead);

// Covers a block with patches of even height. Each takes some steps, and all share out the next block's bytes.
void cover(const Block &b, const Patch *by_height, int64_t steps, int64_t bytes) {
  int64_t strips = (b.rows + kHeight - 1) / kHeight, patches = strips * kSide / kWidth;
  Ahead ahead{static_cast<const char *>(b.right) + bytes, (bytes - 1) / (patches * steps) + 1};
  for (int64_t column = 0; column < kSide; column += kWidth) {
    for (int64_t strip = 0, row = 0; strip < strips; strip++, ahead.at += steps * ahead.step) {
      int64_t height = (b.rows - row) / (strips - strip);
      by_height[height - 1](b, row, column, ahead);
      row += height;
    }
  }
}

template <int Terms>
constexpr Patch kFloatPatches[] = {fp32_patch<1, Terms>, fp32_patch<2, Terms>, fp32_patch<3, Terms>,
                                   fp32_patch<4, Terms>, fp32_patch<5, Terms>, fp32_patch<6, Terms>};
constexpr Patch kWholePatches[] = {int8_patch<1>, int8_patch<2>, int8_patch<3>, int8_patch<4>, int8_patch<5>, int8_patch<6>};
} // namespace

void multiply_fp32_avx2(const Block &b) {
  constexpr int usual = kDeepest / 2;
  cover(b, b.terms == usual ? kFloatPatches<usual> : kFloatPatches<0>, b.terms, b.terms * kSide * sizeof(float));
}

void multiply_int8_avx2(const Block &b) { cover(b, kWholePatches, b.terms / 2, sizeof(WholeColumns)); }
#endif
