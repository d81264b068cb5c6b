// Package native is what gotch lacks, and fused kernels for the CPU. It has a package to itself because any edit
// in a cgo package recompiles all its C++. tools/setup.sh writes flags.go, which says where libtorch is.
package native

// #cgo CXXFLAGS: -O3 -g0
// #cgo linux LDFLAGS: -ldl
// #include <stdlib.h>
// #include "native.h"
import "C"

import "unsafe"

// Handle is gotch's pointer to a tensor.
type Handle = unsafe.Pointer

// Message copies and frees a C error string. It is empty for a null pointer.
func Message(text unsafe.Pointer) string {
	if text == nil {
		return ""
	}
	defer C.free(text)
	return C.GoString((*C.char)(text))
}

func message(text *C.char) string { return Message(unsafe.Pointer(text)) }

// Version is that of the libtorch headers.
func Version() string { return C.GoString(C.ddro_version()) }

// SetThreads sets the calling thread's pool.
func SetThreads(threads int) { C.ddro_set_threads(C.int(threads)) }

// Seed seeds every device's generator.
func Seed(seed uint64) (failure string) { return message(C.ddro_seed(C.uint64_t(seed))) }

// GELU is the tanh approximation.
func GELU(x Handle) (out Handle, failure string) {
	failure = message(C.ddro_gelu(&out, x))
	return out, failure
}

// AdamW takes one step, with a learning rate for each weight, and gives the gradient's norm.
func AdamW(weights, means, squares []Handle, rates []float64, step int, decay, clip, epsilon float64) (norm Handle, failure string) {
	failure = message(C.ddro_adamw(&norm, &weights[0], &means[0], &squares[0], (*C.double)(&rates[0]),
		C.int(len(weights)), C.int64_t(step), C.double(decay), C.double(clip), C.double(epsilon)))
	return norm, failure
}
