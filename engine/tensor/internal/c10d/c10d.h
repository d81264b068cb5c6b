// libtorch's collectives. A tensor is gotch's handle, a torch::Tensor*. Calls return NULL, or a
// message that the caller frees.
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ddro_group ddro_group;

int ddro_has_gloo(void);
int ddro_has_nccl(void);
char *ddro_join(ddro_group **out, const char *file, int rank, int size, int loopback);
char *ddro_send(ddro_group *group, int to, void *bytes, int64_t count);
char *ddro_receive(ddro_group *group, int from, void *bytes, int64_t count);
char *ddro_greatest(ddro_group *group, int64_t *value);
char *ddro_sum_gradients(ddro_group *group, void **weights, int count);
char *ddro_use_gpu(int index);

#ifdef __cplusplus
}
#endif
