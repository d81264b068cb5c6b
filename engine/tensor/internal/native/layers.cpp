// Layers that take one pass over memory, where libtorch's operations would take several.
#include <algorithm>
#include <cmath>

#include "kernel.h"

namespace {
constexpr int64_t kRows = 64; // a task's

// Calls each(first, count) over the rows of a matrix.
void over_rows(const at::Tensor &x, const std::function<void(int64_t, int64_t)> &each) {
  int64_t rows = x.size(0);
  parallel((rows + kRows - 1) / kRows, x.numel(), [&](int64_t task) { each(task * kRows, std::min(kRows, rows - task * kRows)); });
}

VECTORISED void normalise(float *__restrict out, const float *x, const float *weight, int64_t rows, int64_t width, float epsilon) {
  for (; rows > 0; rows--, x += width, out += width) {
    float scale = 1 / std::sqrt(dot(x, x, width) / width + epsilon);
    for (int64_t i = 0; i < width; i++) out[i] = x[i] * scale * weight[i];
  }
}

VECTORISED void normalise_backward(float *__restrict dx, float *__restrict dweight, const float *dy, const float *x,
                                   const float *weight, int64_t rows, int64_t width, float epsilon) {
  for (; rows > 0; rows--, x += width, dx += width, dy += width) {
    float scale = 1 / std::sqrt(dot(x, x, width) / width + epsilon);
    for (int64_t i = 0; i < width; i++) {
      dweight[i] += dy[i] * x[i] * scale;
      dx[i] = dy[i] * weight[i] * scale;
    }
    add_scaled(dx, x, -dot(dx, x, width) * scale * scale / width, width);
  }
}

VECTORISED void drop(float *__restrict out, const float *x, int64_t from, int64_t to, uint32_t seed, float share) {
  for (int64_t i = from; i < to; i++) out[i] = x[i] * kept(seed, i, share);
}

at::Tensor dropped(const at::Tensor &x, uint32_t seed, float share) {
  at::Tensor out = at::empty(x.sizes(), at::kFloat);
  int64_t width = x.numel() / std::max<int64_t>(1, x.size(0));
  over_rows(x, [&](int64_t first, int64_t n) { drop(floats(out), floats(x), first * width, (first + n) * width, seed, share); });
  return out;
}

VECTORISED void add_rows(float *table, const float *rows, const int64_t *index, int64_t count, int64_t width) {
  for (int64_t i = 0; i < count; i++) add_scaled(table + index[i] * width, rows + i * width, 1, width);
}
} // namespace

char *ddro_rms_norm(void **out, void *input, void *weights, double epsilon) {
  return guard([&] {
    at::Tensor x = values_at(input), weight = values_at(weights), y = at::empty(x.sizes(), at::kFloat);
    int64_t width = x.size(1);
    over_rows(x, [&](int64_t first, int64_t n) {
      normalise(floats(y) + first * width, floats(x) + first * width, floats(weight), n, width, epsilon);
    });
    *out = attach(y, {tensor_at(input), tensor_at(weights)}, [=](const at::Tensor &dy) {
      at::Tensor dx = at::empty(x.sizes(), at::kFloat), dweight = at::zeros({x.size(0) / kRows + 1, width}, at::kFloat);
      over_rows(x, [&](int64_t first, int64_t n) {
        int64_t at = first * width;
        normalise_backward(floats(dx) + at, floats(dweight) + at / kRows, floats(dy) + at, floats(x) + at, floats(weight), n, width, epsilon);
      });
      return std::vector{dx, dweight.sum(0)};
    });
  });
}

char *ddro_dropout(void **out, void *x, double share) {
  return guard([&] {
    uint32_t seed = draw_seed();
    *out = attach(dropped(values_at(x), seed, share), {tensor_at(x)},
                  [=](const at::Tensor &gradient) { return std::vector{dropped(gradient, seed, share)}; });
  });
}

// Autograd would fill a whole table with zeros for each look-up, and then add the tables.
char *ddro_look_up(void **out, void *table, void *index) {
  return guard([&] {
    at::Tensor leaf = tensor_at(table), rows = tensor_at(index);
    TORCH_CHECK(leaf.is_leaf(), "a table that is looked up must be a weight");
    *out = attach(leaf.tensor_data().index_select(0, rows), {leaf}, [=](const at::Tensor &gradient) {
      at::Tensor &sum = leaf.mutable_grad();
      sum = sum.defined() ? sum.contiguous() : at::zeros(leaf.sizes(), at::kFloat);
      add_rows(floats(sum), floats(gradient), rows.data_ptr<int64_t>(), rows.numel(), leaf.size(1));
      return std::vector{at::Tensor()};
    });
  });
}
