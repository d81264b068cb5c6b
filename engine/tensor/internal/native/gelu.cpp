#include <ATen/ops/gelu.h>

#include "guard.h"
#include "native.h"

// gotch binds this too, but leaks its string argument at every call.
char *ddro_gelu(void **out, void *x) {
  return guard([&] { *out = new at::Tensor(at::gelu(tensor_at(x), "tanh")); });
}
