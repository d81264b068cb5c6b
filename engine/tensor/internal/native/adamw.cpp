#include <map>
#include <optional>
#include <vector>

#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/dot.h>
#include <ATen/ops/full.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include "guard.h"
#include "native.h"

namespace {
struct Group {
  std::vector<at::Tensor> weights, gradients, means, squares;
};
} // namespace

// Clips, steps and clears the gradients, all without a read back to the host.
char *ddro_adamw(void **norm, void **weights, void **means, void **squares, const double *rates, int count,
                 int64_t step, double decay, double clip, double epsilon) {
  return guard([&] {
    c10::AutoGradMode off(false);
    std::map<double, Group> groups;
    std::vector<at::Tensor> sums;
    for (int i = 0; i < count; i++) {
      at::Tensor &weight = tensor_at(weights[i]);
      // The fused kernel is silently wrong on a gradient that is not contiguous.
      at::Tensor gradient = weight.grad().defined() ? weight.grad().contiguous() : at::zeros_like(weight);
      weight.mutable_grad().reset();
      sums.push_back(at::dot(gradient.view(-1), gradient.view(-1)));
      Group &group = groups[rates[i]];
      group.weights.push_back(weight);
      group.gradients.push_back(gradient);
      group.means.push_back(tensor_at(means[i]));
      group.squares.push_back(tensor_at(squares[i]));
    }
    at::Tensor total = at::stack(sums).sum().sqrt();
    std::optional<at::Tensor> divisor;
    if (clip > 0) {
      divisor = total.add(1e-6).div(clip).clamp_min(1);
    }
    at::Tensor steps = at::full({}, static_cast<double>(step), total.options());
    for (auto &[rate, group] : groups) {
      at::_fused_adamw_(group.weights, group.gradients, group.means, group.squares, {},
                        std::vector<at::Tensor>(group.weights.size(), steps), rate, 0.9, 0.999, decay, epsilon, false,
                        false, divisor);
    }
    *norm = new at::Tensor(total);
  });
}
