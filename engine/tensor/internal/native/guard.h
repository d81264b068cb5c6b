#include <cstring>
#include <exception>

#include <ATen/core/Tensor.h>

// Runs body, and turns an exception into the message that native.h describes.
template <typename Body> char *guard(Body body) {
  try {
    body();
    return nullptr;
  } catch (const std::exception &e) {
    return strdup(e.what());
  }
}

inline at::Tensor &tensor_at(void *handle) { return *static_cast<at::Tensor *>(handle); }
