// Attention over packed rows, in which each query lists the keys that it sees. Nothing is gathered or
// padded, and a docid's token looks at its own ancestors alone.
#include <algorithm>

#include "kernel.h"
#include "row.h"

namespace {
// Links say who sees whom. No two groups share a query or a key, so threads may take one each.
struct Links {
  const int32_t *groups;  // where each group's queries start, and the last one's end
  const int32_t *queries; // their rows
  const int32_t *starts;  // where each query's links start, and the last one's end
  const int32_t *keys;    // a link's key row
  const int32_t *buckets; // and its row in the bias table
  int64_t count;          // of links
};

// One head of attention, or its gradient. Keys and values lie side by side in a row.
struct Head {
  float *queries, *keys, *bias, *out;
};

struct Shape {
  int64_t heads, size;
  float dropout;
  uint32_t seed;
};

template <int Size> INLINE void forward(Links l, int64_t group, Shape s, Head h, float *__restrict weights) {
  int64_t inner = s.heads * s.size, first = l.groups[group], end = l.groups[group + 1];
  for (int64_t q = first; q < end; q++) {
    Row<Size> query(h.queries + l.queries[q] * inner, s.size);
    int64_t from = l.starts[q], to = l.starts[q + 1];
    float top = -3e38f;
    for (int64_t i = from; i < to; i++) {
      weights[i] = query.times(h.keys + l.keys[i] * 2 * inner) + h.bias[l.buckets[i] * s.heads];
      top = std::max(top, weights[i]);
    }
    for (int64_t i = from; i < to; i++) weights[i] -= top;
  }
  for (int64_t i = l.starts[first], last = l.starts[end]; i < last; i++) weights[i] = exponential(weights[i]);
  for (int64_t q = first; q < end; q++) {
    Row<Size> out(h.out + l.queries[q] * inner, s.size);
    int64_t from = l.starts[q], to = l.starts[q + 1];
    float sum = 0;
    for (int64_t i = from; i < to; i++) sum += weights[i];
    sum = 1 / sum;
    for (int64_t i = from; i < to; i++) {
      float weight = weights[i] *= sum;
      out.add(h.keys + l.keys[i] * 2 * inner + inner, s.dropout ? weight * kept(s.seed, i, s.dropout) : weight);
    }
    out.store(h.out + l.queries[q] * inner);
  }
}

// d is h's gradient, with a bias that is this group's alone.
template <int Size> INLINE void backward(Links l, int64_t group, Shape s, Head h, Head d, const float *weights, float *__restrict changes) {
  int64_t inner = s.heads * s.size;
  for (int64_t q = l.groups[group]; q < l.groups[group + 1]; q++) {
    int64_t row = l.queries[q] * inner, from = l.starts[q], to = l.starts[q + 1];
    Row<Size> dout(d.out + row, s.size), query(h.queries + row, s.size), dquery(d.queries + row, s.size);
    float mean = 0;
    for (int64_t i = from; i < to; i++) {
      int64_t value = l.keys[i] * 2 * inner + inner;
      float share = s.dropout ? kept(s.seed, i, s.dropout) : 1;
      changes[i] = share * dout.times(h.keys + value);
      mean += weights[i] * changes[i];
      dout.add_to(d.keys + value, share * weights[i]);
    }
    for (int64_t i = from; i < to; i++) {
      int64_t key = l.keys[i] * 2 * inner;
      float score = weights[i] * (changes[i] - mean);
      d.bias[l.buckets[i] * s.heads] += score;
      dquery.add(h.keys + key, score);
      query.add_to(d.keys + key, score);
    }
    dquery.store(d.queries + row);
  }
}

// 64 is the head size of T5 from small to large, and 32 that of the tiny preset.
VECTORISED void attend(Links l, int64_t group, Shape s, Head h, float *weights) {
  if (s.size == 64) return forward<64>(l, group, s, h, weights);
  if (s.size == 32) return forward<32>(l, group, s, h, weights);
  forward<0>(l, group, s, h, weights);
}

VECTORISED void attend_backward(Links l, int64_t group, Shape s, Head h, Head d, const float *weights, float *changes) {
  if (s.size == 64) return backward<64>(l, group, s, h, d, weights, changes);
  if (s.size == 32) return backward<32>(l, group, s, h, d, weights, changes);
  backward<0>(l, group, s, h, d, weights, changes);
}

// `links` holds Links' arrays end to end.
Links read(const at::Tensor &links, int64_t groups, int64_t queries) {
  const int32_t *group_starts = links.data_ptr<int32_t>(), *rows = group_starts + groups + 1, *starts = rows + queries;
  const int32_t *keys = starts + queries + 1;
  return {group_starts, rows, starts, keys, keys + starts[queries], starts[queries]};
}

Head head_of(const at::Tensor &queries, const at::Tensor &keys, float *bias, const at::Tensor &out, int64_t head, int64_t size) {
  return {floats(queries) + head * size, floats(keys) + head * size, bias + head, floats(out) + head * size};
}

Shape for_head(Shape s, int64_t head) { return {s.heads, s.size, s.dropout, s.seed + static_cast<uint32_t>(head) * 0x632be5abu}; }
} // namespace

char *ddro_attend(void **out, void *queries, void *keys_values, void *table, void *links, int64_t groups, double dropout) {
  return guard([&] {
    at::Tensor q = values_at(queries), kv = values_at(keys_values), bias = values_at(table), held = tensor_at(links);
    Shape s{bias.size(1), q.size(1) / bias.size(1), static_cast<float>(dropout), dropout > 0 ? draw_seed() : 0};
    Links l = read(held, groups, q.size(0));
    at::Tensor mixed = at::zeros(q.sizes(), at::kFloat), weights = at::empty({s.heads, l.count}, at::kFloat);
    // Few groups, as in one search, are shared out by head.
    int64_t parts = groups >= 16 ? 1 : s.heads, each = s.heads / parts;
    parallel(groups * parts, l.count * q.size(1), [&](int64_t task) {
      for (int64_t head = task % parts * each, end = head + each; head < end; head++) {
        attend(l, task / parts, for_head(s, head), head_of(q, kv, floats(bias), mixed, head, s.size), floats(weights) + head * l.count);
      }
    });
    *out = attach(mixed, {tensor_at(queries), tensor_at(keys_values), tensor_at(table)}, [=, held = held](const at::Tensor &gradient) {
      at::Tensor dq = at::zeros(q.sizes(), at::kFloat), dkv = at::zeros(kv.sizes(), at::kFloat);
      at::Tensor dbias = at::zeros({groups, bias.size(0), s.heads}, at::kFloat), changes = at::empty({l.count}, at::kFloat);
      parallel(groups, l.count * q.size(1), [&](int64_t group) {
        for (int64_t head = 0; head < s.heads; head++) {
          attend_backward(l, group, for_head(s, head), head_of(q, kv, floats(bias), gradient, head, s.size),
                          head_of(dq, dkv, floats(dbias) + group * bias.numel(), gradient, head, s.size),
                          floats(weights) + head * l.count, floats(changes));
        }
      });
      return std::vector{dq, dkv, dbias.sum(0)};
    });
  });
}
