// Included after kernel.h.
#define METHOD inline __attribute__((always_inline))

// A head's row, which stays in registers if its size is known when this is compiled. 0 is any size.
template <int Size> struct Row {
  // No wider than AVX2's registers: GCC would take wider ones through memory there.
  typedef float Lanes __attribute__((vector_size(32), aligned(4)));
  Lanes lanes[Size / 8];

  METHOD Row(float *from, int64_t) {
    for (int i = 0; i < Size / 8; i++) lanes[i] = reinterpret_cast<const Lanes *>(from)[i];
  }
  METHOD float times(const float *other) const {
    const Lanes *with = reinterpret_cast<const Lanes *>(other);
    Lanes even = lanes[0] * with[0], odd = lanes[1] * with[1];
    for (int i = 2; i < Size / 8; i += 2) even += lanes[i] * with[i], odd += lanes[i + 1] * with[i + 1];
    Lanes s = even + odd;
    s += __builtin_shufflevector(s, s, 4, 5, 6, 7, 0, 1, 2, 3);
    s += __builtin_shufflevector(s, s, 2, 3, 0, 1, 6, 7, 4, 5);
    return s[0] + s[1];
  }
  METHOD void add(const float *other, float factor) {
    for (int i = 0; i < Size / 8; i++) lanes[i] += factor * reinterpret_cast<const Lanes *>(other)[i];
  }
  METHOD void add_to(float *other, float factor) const {
    for (int i = 0; i < Size / 8; i++) reinterpret_cast<Lanes *>(other)[i] += factor * lanes[i];
  }
  METHOD void store(float *to) const {
    for (int i = 0; i < Size / 8; i++) reinterpret_cast<Lanes *>(to)[i] = lanes[i];
  }
};

template <> struct Row<0> {
  float *values;
  int64_t size;

  METHOD Row(float *values, int64_t size) : values(values), size(size) {}
  METHOD float times(const float *other) const { return dot(values, other, size); }
  METHOD void add(const float *other, float factor) { add_scaled(values, other, factor, size); }
  METHOD void add_to(float *other, float factor) const { add_scaled(other, values, factor, size); }
  METHOD void store(float *) const {}
};
