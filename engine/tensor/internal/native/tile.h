#pragma once
// The innermost loops of matrix products. They know nothing of libtorch.
#include <cstdint>

constexpr int64_t kSide = 64;     // a tile's rows and columns
constexpr int64_t kDeepest = 256; // the most terms in a block

// A Block is one stretch of a tile's depth. Its product is added to the sums, or replaces them if it is the first.
struct Block {
  float *sums; // [rows, kSide]
  bool first;
  int64_t rows, terms;
  const void *left, *right;
};

// The factors of a block in int8. A value is a whole number times its row's or column's scale. The left one
// has 16 bits, since T5's activations have outliers, and AVX2 multiplies those as fast as bytes.
struct WholeRow {
  int16_t values[kDeepest];
  float scale;
};
struct WholeColumns {
  int8_t values[kDeepest / 2][kSide][2]; // neighbours in depth lie together
  float scales[kSide];
};

#ifdef __x86_64__
// The left factor is [rows, terms], and the right one [terms, kSide].
void multiply_fp32_avx2(const Block &b);
// The left factor is a WholeRow for each row, and the right one WholeColumns.
void multiply_int8_avx2(const Block &b);
#endif
