package native

// #include "native.h"
import "C"

// AvoidCuDNNAttention keeps libtorch from choosing cuDNN's attention, as it does on an H100. cuDNN builds
// a plan for every shape, and ours change at each step.
func AvoidCuDNNAttention() { C.ddro_avoid_cudnn_attention() }

// CuDNNAttention reports whether libtorch may choose it.
func CuDNNAttention() bool { return C.ddro_cudnn_attention() != 0 }

// GPUPeak is the most memory that a GPU's tensors have held since the last call.
func GPUPeak(device int) (bytes int64, failure string) {
	failure = message(C.ddro_gpu_peak((*C.int64_t)(&bytes), C.int(device)))
	return bytes, failure
}

// ReleaseGPUMemory gives CUDA back what libtorch keeps in reserve.
func ReleaseGPUMemory() { C.ddro_gpu_release() }
