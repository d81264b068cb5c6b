#include <atomic>
#include <memory>
#include <mutex>

#include <sys/mman.h>

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>
#include <ATen/ops/from_blob.h>
#include <torch/csrc/autograd/custom_function.h>

#include "kernel.h"

// at::parallel_for is inlined, and would need our own OpenMP to be libtorch's. An iterator's loop
// runs inside libtorch. Threads take tasks as they come free, since a busy machine slows them unequally.
void parallel(int64_t count, int64_t work, const std::function<void(int64_t)> &task) {
  std::atomic<int64_t> next{0};
  auto drain = [&] {
    for (int64_t i; (i = next++) < count;) task(i);
  };
  int64_t threads = std::min<int64_t>({at::get_num_threads(), count, work >> 15});
  if (threads <= 1) return drain();
  at::Tensor lanes = at::empty({threads}, at::kByte);
  auto iterator = at::TensorIterator::borrowing_nullary_op(lanes);
  iterator.for_each([&](char **, const int64_t *, int64_t) { drain(); }, 1);
}

namespace {
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct Step : torch::CustomClassHolder {
  at::Tensor output;
  Backward backward;
};

struct Attached : torch::autograd::Function<Attached> {
  static at::Tensor forward(AutogradContext *context, at::TensorList, c10::intrusive_ptr<Step> step) {
    context->saved_data["step"] = c10::IValue::make_capsule(step);
    return std::move(step->output);
  }

  static variable_list backward(AutogradContext *context, variable_list gradients) {
    auto step = context->saved_data.at("step").toCapsule();
    context->saved_data.clear(); // frees what the forward pass kept
    variable_list out = static_cast<Step &>(*step).backward(gradients[0].contiguous());
    out.emplace_back(); // for the step itself
    return out;
  }
};
} // namespace

at::Tensor *attach(at::Tensor output, std::vector<at::Tensor> inputs, Backward backward) {
  if (!c10::GradMode::is_enabled()) return new at::Tensor(std::move(output));
  auto step = c10::make_intrusive<Step>();
  step->output = std::move(output);
  step->backward = std::move(backward);
  return new at::Tensor(Attached::apply(at::TensorList(inputs), step));
}

// Weights are cut one after another from a mapping, which lasts as long as any of them.
at::Tensor lasting(at::IntArrayRef shape, at::ScalarType type) {
  constexpr size_t kPage = 2 << 20, kLeast = 8 * kPage;
  static std::weak_ptr<void> latest;
  static uintptr_t next, end;
  size_t bytes = c10::multiply_integers(shape) * c10::elementSize(type); // a multiple of a cache line
  std::shared_ptr<void> mapping = latest.lock();
  if (!mapping || next + bytes > end) {
    size_t size = std::max(bytes, kLeast) + kPage;
    void *start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    latest = mapping = std::shared_ptr<void>(start, [size](void *p) { munmap(p, size); });
#ifdef MADV_HUGEPAGE
    madvise(start, size, MADV_HUGEPAGE);
#endif
    next = (reinterpret_cast<uintptr_t>(start) + kPage - 1) / kPage * kPage, end = reinterpret_cast<uintptr_t>(start) + size;
  }
  next += bytes;
  return at::from_blob(reinterpret_cast<void *>(next - bytes), shape, [mapping](void *) {}, at::TensorOptions(type));
}

uint32_t draw_seed() {
  at::Generator generator = at::detail::getDefaultCPUGenerator();
  std::lock_guard<std::mutex> lock(generator.mutex());
  return generator.get<at::CPUGeneratorImpl>()->random();
}
