// What libtorch has and gotch does not bind. A tensor is gotch's handle, a torch::Tensor*.
// Calls that can fail return NULL, or a message that the caller frees.
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

const char *ddro_version(void);
void ddro_set_threads(int threads);
char *ddro_seed(uint64_t seed);
char *ddro_gelu(void **out, void *x);
char *ddro_adamw(void **norm, void **weights, void **means, void **squares, const double *rates, int count,
                 int64_t step, double decay, double clip);

#ifdef __cplusplus
}
#endif
