// tools/collectives.sh defines USE_C10D_GLOO and USE_C10D_NCCL where this file compiles with them.
#include <cstring>
#include <iostream>

#include "c10d.h"

#ifdef USE_C10D_NCCL
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
int ddro_has_nccl(void) { return 1; }
#else
int ddro_has_nccl(void) { return 0; }
#endif

#ifdef USE_C10D_GLOO
#include <ATen/DeviceAccelerator.h>
#include <torch/csrc/distributed/c10d/FileStore.hpp>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>

#include "../native/guard.h"

struct ddro_group {
  c10::intrusive_ptr<c10d::Store> store;
  c10::intrusive_ptr<c10d::Backend> gloo, nccl;
};

namespace {
// A process may wait for as long as another takes to prepare a run, so the caller looks out for a dead one.
constexpr std::chrono::hours kPatience(24 * 20);

// A gradient of fewer elements costs less to copy than to send on its own.
constexpr int64_t kSmall = 1 << 17;

std::vector<at::Tensor> in_place(void *data, int64_t count, at::ScalarType type) { return {at::from_blob(data, {count}, type)}; }

// Without NCCL, Gloo takes a GPU's tensors through the host.
c10d::Backend &backend_for(ddro_group *group, const at::Tensor &tensor) {
#ifdef USE_C10D_NCCL
  if (tensor.is_cuda()) {
    if (!group->nccl) {
      auto store = c10::make_intrusive<c10d::PrefixStore>("nccl", group->store);
      group->nccl = c10::make_intrusive<c10d::ProcessGroupNCCL>(store, group->gloo->getRank(), group->gloo->getSize());
    }
    return *group->nccl;
  }
#endif
  return *group->gloo;
}
} // namespace

int ddro_has_gloo(void) { return 1; }

// A TCPStore would listen on every interface, whatever host it was given.
char *ddro_join(ddro_group **out, const char *file, int rank, int size, int loopback) {
  return guard([&] {
    std::cout.setstate(std::ios::failbit); // where Gloo would report each connection, amid the command's result
    using Gloo = c10d::ProcessGroupGloo;
    auto options = loopback ? Gloo::Options::create(kPatience) : Gloo::Options::create_default(kPatience);
    if (loopback) options->devices = {Gloo::createDeviceForHostname("127.0.0.1")};
    auto store = c10::make_intrusive<c10d::FileStore>(file, size);
    *out = new ddro_group{store, c10::make_intrusive<Gloo>(store, rank, size, options), {}};
  });
}

char *ddro_send(ddro_group *group, int to, void *bytes, int64_t count) {
  return guard([&] {
    auto tensors = in_place(bytes, count, at::kByte);
    group->gloo->send(tensors, to, 0)->wait();
  });
}

char *ddro_receive(ddro_group *group, int from, void *bytes, int64_t count) {
  return guard([&] {
    auto tensors = in_place(bytes, count, at::kByte);
    group->gloo->recv(tensors, from, 0)->wait();
  });
}

char *ddro_greatest(ddro_group *group, int64_t *value) {
  return guard([&] {
    // Gloo's own threads may hold a collective's tensor after an error, so it is not the caller's memory.
    std::vector<at::Tensor> tensors{in_place(value, 1, at::kLong)[0].clone()};
    c10d::AllreduceOptions options;
    options.reduceOp = c10d::ReduceOp::MAX;
    group->gloo->allreduce(tensors, options)->wait();
    *value = tensors[0].item<int64_t>();
  });
}

char *ddro_sum_gradients(ddro_group *group, void **weights, int count) {
  return guard([&] {
    std::vector<c10::intrusive_ptr<c10d::Work>> pending;
    auto sum = [&](const at::Tensor &gradient) {
      std::vector<at::Tensor> tensors{gradient};
      pending.push_back(backend_for(group, gradient).allreduce(tensors));
    };
    std::vector<at::Tensor> small, pieces;
    for (int i = 0; i < count; i++) {
      at::Tensor &weight = tensor_at(weights[i]);
      weight.mutable_grad() = weight.grad().defined() ? weight.grad().contiguous() : at::zeros_like(weight);
      if (weight.numel() < kSmall) {
        small.push_back(weight);
        pieces.push_back(weight.grad().view(-1));
      } else {
        sum(weight.grad());
      }
    }
    if (!small.empty()) {
      at::Tensor joined = at::cat(pieces);
      int64_t from = 0;
      for (at::Tensor &weight : small) {
        weight.mutable_grad() = joined.narrow(0, from, weight.numel()).view_as(weight);
        from += weight.numel();
      }
      sum(joined);
    }
    for (auto &work : pending) work->wait();
  });
}

char *ddro_use_gpu(int index) {
  return guard([&] { at::accelerator::setDeviceIndex(index); });
}

#else
static char *absent() { return strdup("this ddro was built without collectives"); }

int ddro_has_gloo(void) { return 0; }
char *ddro_join(ddro_group **, const char *, int, int, int) { return absent(); }
char *ddro_send(ddro_group *, int, void *, int64_t) { return absent(); }
char *ddro_receive(ddro_group *, int, void *, int64_t) { return absent(); }
char *ddro_greatest(ddro_group *, int64_t *) { return absent(); }
char *ddro_sum_gradients(ddro_group *, void **, int) { return absent(); }
char *ddro_use_gpu(int) { return absent(); }
#endif
