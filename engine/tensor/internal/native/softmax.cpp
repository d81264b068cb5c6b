// Log-probabilities of a few tokens, without a table of them all.
#include <cmath>

#include "kernel.h"

namespace {
// A row's log-softmax is x − top − rest. The two are kept apart, since their sum would round to top's precision.
struct Normaliser {
  float top, rest;
};

VECTORISED Normaliser normaliser(const float *x, int64_t n) {
  constexpr int64_t kLanes = 64;
  float lanes[kLanes];
  int64_t whole = n / kLanes * kLanes;
  std::fill_n(lanes, kLanes, x[0]);
  for (int64_t i = 0; i < whole; i += kLanes) {
    for (int64_t j = 0; j < kLanes; j++) lanes[j] = x[i + j] > lanes[j] ? x[i + j] : lanes[j];
  }
  float top = *std::max_element(lanes, lanes + kLanes);
  for (int64_t i = whole; i < n; i++) top = std::max(top, x[i]);
  std::fill_n(lanes, kLanes, 0);
  for (int64_t i = 0; i < whole; i += kLanes) {
    for (int64_t j = 0; j < kLanes; j++) lanes[j] += exponential(x[i + j] - top);
  }
  for (int64_t i = whole; i < n; i++) lanes[i - whole] += exponential(x[i] - top);
  double sum = 0;
  for (float lane : lanes) sum += lane;
  return {top, static_cast<float>(std::log(sum))};
}

VECTORISED void scaled_softmax(float *__restrict out, const float *x, int64_t n, Normaliser by, float factor) {
  factor *= std::exp(-by.rest);
  for (int64_t i = 0; i < n; i++) out[i] = factor * exponential(x[i] - by.top);
}

// The tokens' rows lie anywhere in the table, so the one after next is fetched meanwhile.
VECTORISED void logits_of(float *out, const float *state, const float *table, int64_t width, const int64_t *tokens, int64_t n) {
  for (int64_t i = 0; i < n; i++) {
    for (int64_t j = 0; j < width && i + 2 < n; j += 16) __builtin_prefetch(table + tokens[i + 2] * width + j);
    out[i] = dot(state, table + tokens[i] * width, width);
  }
}

// Choices are each state's own tokens, in the form that ddro_choices is given them.
struct Choices {
  std::vector<int64_t> tokens, starts;
};

// Turns the gradients of a row's log-probabilities into those of its logits.
VECTORISED void through_softmax(float *out, const float *gradients, const float *log_probs, int64_t n) {
  float sum = 0;
  for (int64_t i = 0; i < n; i++) sum += gradients[i];
  for (int64_t i = 0; i < n; i++) out[i] = gradients[i] - sum * exponential(log_probs[i]);
}

VECTORISED void gather_scaled(float *state, const float *table, int64_t width, const int64_t *tokens, const float *factors, int64_t n) {
  for (int64_t i = 0; i < n; i++) add_scaled(state, table + tokens[i] * width, factors[i], width);
}

VECTORISED void scatter_scaled(const float *state, float *table, int64_t width, const int64_t *tokens, const float *factors, int64_t n) {
  for (int64_t i = 0; i < n; i++) add_scaled(table + tokens[i] * width, state, factors[i], width);
}

// Gives the states' gradient, and adds the table's to what that weight holds, as a look-up does.
at::Tensor choices_backward(const Choices &c, const at::Tensor &x, const at::Tensor &weight, const at::Tensor &y, const at::Tensor &gradient) {
  at::Tensor table = weight.tensor_data().contiguous(), dx = at::zeros(x.sizes(), at::kFloat);
  int64_t width = x.size(1);
  std::vector<float> of_logits(c.tokens.size());
  parallel(x.size(0), y.numel() * width, [&](int64_t row) {
    int64_t at = c.starts[row], n = c.starts[row + 1] - at;
    through_softmax(&of_logits[at], floats(gradient) + at, floats(y) + at, n);
    gather_scaled(floats(dx) + row * width, floats(table), width, &c.tokens[at], &of_logits[at], n);
  });
  if (!weight.requires_grad()) return dx;
  at::Tensor &sum = weight.mutable_grad();
  sum = sum.defined() ? sum.contiguous() : at::zeros(weight.sizes(), at::kFloat);
  for (int64_t row = 0; row < x.size(0); row++) {
    int64_t at = c.starts[row];
    scatter_scaled(floats(x) + row * width, floats(sum), width, &c.tokens[at], &of_logits[at], c.starts[row + 1] - at);
  }
  return dx;
}
} // namespace

char *ddro_pick_log_softmax(void **out, void *logits, void *places) {
  return guard([&] {
    at::Tensor x = values_at(logits), index = tensor_at(places), picked = at::empty({index.numel()}, at::kFloat);
    int64_t rows = x.size(0), width = x.size(1), count = index.numel();
    const int64_t *place = index.data_ptr<int64_t>();
    const float *all = floats(x);
    std::vector<Normaliser> by(rows);
    parallel(rows, x.numel(), [&](int64_t row) { by[row] = normaliser(all + row * width, width); });
    float *to = floats(picked);
    for (int64_t i = 0; i < count; i++) to[i] = all[place[i]] - by[place[i] / width].top - by[place[i] / width].rest;
    *out = attach(picked, {tensor_at(logits)}, [=, x = x, index = index](const at::Tensor &gradient) {
      at::Tensor dx = at::empty(x.sizes(), at::kFloat);
      float *d = floats(dx), *g = floats(gradient);
      std::vector<float> sums(rows);
      for (int64_t i = 0; i < count; i++) sums[place[i] / width] += g[i];
      parallel(rows, x.numel(), [&](int64_t row) { scaled_softmax(d + row * width, all + row * width, width, by[row], -sums[row]); });
      for (int64_t i = 0; i < count; i++) d[place[i]] += g[i];
      return std::vector{dx};
    });
  });
}

char *ddro_choices(void **out, void *states, void *rows, const int64_t *tokens, const int64_t *starts) {
  return guard([&] {
    at::Tensor x = values_at(states), table = values_at(rows), y = at::empty({starts[x.size(0)]}, at::kFloat);
    int64_t width = x.size(1);
    parallel(x.size(0), y.numel() * width, [&](int64_t row) {
      float *logits = floats(y) + starts[row];
      int64_t n = starts[row + 1] - starts[row];
      logits_of(logits, floats(x) + row * width, floats(table), width, tokens + starts[row], n);
      Normaliser by = normaliser(logits, n);
      for (int64_t i = 0; i < n; i++) logits[i] = logits[i] - by.top - by.rest;
    });
    at::Tensor weight = tensor_at(rows);
    TORCH_CHECK(weight.is_leaf(), "a table that is chosen from must be a weight");
    Choices choices{{tokens, tokens + y.numel()}, {starts, starts + x.size(0) + 1}};
    *out = attach(y, {tensor_at(states), weight}, [x, weight, choices = std::move(choices), y = y.tensor_data()](const at::Tensor &gradient) {
      return std::vector{choices_backward(choices, x, weight, y, gradient), at::Tensor()};
    });
  });
}
