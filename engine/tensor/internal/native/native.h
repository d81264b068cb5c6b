// What libtorch has and gotch does not bind. A tensor is gotch's handle, a torch::Tensor*.
// Calls that can fail return NULL, or a message that the caller frees.
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

const char *ddro_version(void);
void ddro_set_threads(int threads);
void ddro_avoid_cudnn_attention(void);
int ddro_cudnn_attention(void);
char *ddro_gpu_peak(int64_t *bytes, int device);
void ddro_gpu_release(void);
char *ddro_seed(uint64_t seed);
char *ddro_gelu(void **out, void *x);
char *ddro_adamw(void **norm, void **weights, void **means, void **squares, const double *rates, int count,
                 int64_t step, double decay, double clip, double epsilon);

// Fused kernels, for fp32 tensors on the CPU.
void ddro_choose_loops(int own_fp32);
char *ddro_linear(void **out, void *x, void *weight, int bf16, void *addend, int rectify);
char *ddro_pack(void **out, void *weight, int bytes);
char *ddro_linear_packed(void **out, void *x, void *packed, int64_t columns, void *addend, int rectify);
char *ddro_pick_log_softmax(void **out, void *logits, void *index);
char *ddro_choices(void **out, void *states, void *table, const int64_t *tokens, const int64_t *starts);
char *ddro_attend(void **out, void *queries, void *keys_values, void *table, void *links, int64_t groups, double dropout);
char *ddro_rms_norm(void **out, void *x, void *weight, double epsilon);
char *ddro_dropout(void **out, void *x, double share);
char *ddro_look_up(void **out, void *table, void *index);
char *ddro_affine(void **out, void *x, void *packed, void *bias);
char *ddro_exact_gelu(void **out, void *x);
char *ddro_attend_whole(void **out, void *queries, void *keys_values, const int64_t *query_starts, const int64_t *key_starts,
                        int64_t sequences, int64_t heads);

#ifdef __cplusplus
}
#endif
