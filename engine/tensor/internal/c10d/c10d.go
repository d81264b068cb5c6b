// Package c10d binds libtorch's collectives: Gloo, and NCCL for the gradients of GPUs. tools/setup.sh
// writes flags.go, which says which of the two this libtorch has.
package c10d

// #cgo CXXFLAGS: -O1 -g0
// #include <stdlib.h>
// #include "c10d.h"
import "C"

import (
	"errors"
	"strings"
	"unsafe"
)

// HasGloo reports whether a group can be made at all.
func HasGloo() bool { return C.ddro_has_gloo() != 0 }

// HasNCCL reports whether GPUs exchange gradients directly.
func HasNCCL() bool { return C.ddro_has_nccl() != 0 }

// A Group is this process's link to the others. It lasts as long as the process, and takes one call at a time.
type Group struct{ handle *C.ddro_group }

// Join waits until all have joined. They learn each other's addresses from a file that none has used before.
func Join(file string, rank, size int, loopback bool) (g Group, err error) {
	path, flag := C.CString(file), C.int(0)
	defer C.free(unsafe.Pointer(path))
	if loopback {
		flag = 1
	}
	err = failure(C.ddro_join(&g.handle, path, C.int(rank), C.int(size), flag))
	return g, err
}

// Send waits until the other process receives as many bytes, of which there must be some.
func (g Group) Send(to int, data []byte) error {
	return failure(C.ddro_send(g.handle, C.int(to), unsafe.Pointer(&data[0]), C.int64_t(len(data))))
}

// Receive fills data.
func (g Group) Receive(from int, data []byte) error {
	return failure(C.ddro_receive(g.handle, C.int(from), unsafe.Pointer(&data[0]), C.int64_t(len(data))))
}

// Greatest gives the greatest of all the processes' values.
func (g Group) Greatest(value int) (int, error) {
	wide := C.int64_t(value)
	err := failure(C.ddro_greatest(g.handle, &wide))
	return int(wide), err
}

// SumGradients replaces each weight's gradient by its sum over the processes. An absent one counts as zero.
func (g Group) SumGradients(weights []unsafe.Pointer) error {
	return failure(C.ddro_sum_gradients(g.handle, &weights[0], C.int(len(weights))))
}

// UseGPU sets the calling thread's current GPU.
func UseGPU(index int) error { return failure(C.ddro_use_gpu(C.int(index))) }

func failure(text *C.char) error {
	if text == nil {
		return nil
	}
	defer C.free(unsafe.Pointer(text))
	line, _, _ := strings.Cut(C.GoString(text), "\n") // the rest is a C++ backtrace
	return errors.New(line)
}
