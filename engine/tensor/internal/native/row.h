// Included after kernel.h.
#define METHOD inline __attribute__((always_inline))

// A head's row, which stays in registers if its size is known when this is compiled. 0 is any size.
template <int Size> struct Row {
  typedef float Lanes __attribute__((vector_size(64), aligned(4)));
  Lanes lanes[Size / 16];

  METHOD Row(float *from, int64_t) {
    for (int i = 0; i < Size / 16; i++) lanes[i] = reinterpret_cast<const Lanes *>(from)[i];
  }
  METHOD float times(const float *other) const {
    Lanes s = lanes[0] * *reinterpret_cast<const Lanes *>(other);
    for (int i = 1; i < Size / 16; i++) s += lanes[i] * reinterpret_cast<const Lanes *>(other)[i];
    s += __builtin_shufflevector(s, s, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7);
    s += __builtin_shufflevector(s, s, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11);
    s += __builtin_shufflevector(s, s, 2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13);
    return s[0] + s[1];
  }
  METHOD void add(const float *other, float factor) {
    for (int i = 0; i < Size / 16; i++) lanes[i] += factor * reinterpret_cast<const Lanes *>(other)[i];
  }
  METHOD void add_to(float *other, float factor) const {
    for (int i = 0; i < Size / 16; i++) reinterpret_cast<Lanes *>(other)[i] += factor * lanes[i];
  }
  METHOD void store(float *to) const {
    for (int i = 0; i < Size / 16; i++) reinterpret_cast<Lanes *>(to)[i] = lanes[i];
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
