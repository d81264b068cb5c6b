package tensor

import (
	"errors"
	"unsafe"

	"github.com/sugarme/gotch/libtch"
	"golang.org/x/sys/cpu"

	"ddro/engine/tensor/internal/native"
)

// Device is where tensors live. Its methods are the only way to make a tensor from nothing, so
// code that holds one device cannot leave a tensor on another.
type Device int32

const (
	CPU  Device = -1
	CUDA Device = 0
	Mock Device = -2 // a GPU for tests, backed by the CPU; see mock.go
)

func (d Device) String() string {
	switch d {
	case CPU:
		return "cpu"
	case Mock:
		return "mock"
	}
	return "cuda"
}

// index is gotch's number for where the elements really lie.
func (d Device) index() int32 { return int32(max(d, CPU)) }

// Version is libtorch's.
func Version() string { return native.Version() }

// GPUs counts the CUDA devices that libtorch can use.
func GPUs() (n int) {
	onThread(func() {
		n = int(libtch.AtcCudaDeviceCount())
		if native.Message(unsafe.Pointer(libtch.GetAndResetLastErr())) != "" {
			n = 0
		}
	})
	return n
}

// Choose resolves the `device` setting: "auto", "cpu" or "cuda".
func Choose(name string) (Device, error) {
	switch {
	case name != "cpu" && mocking():
		return Mock, nil
	case name != "cpu" && GPUs() > 0:
		return ownGPU()
	case name == "cuda":
		return CPU, errors.New(`device = "cuda", but libtorch sees no GPU; run "ddro doctor", or set device = "auto"`)
	default:
		return CPU, nil
	}
}

// Precision resolves "fp32", "bf16" or "auto", which is bf16 where that is fast.
func (d Device) Precision(name string) Type {
	if name == "bf16" || name == "auto" && d.HasBFloat16() {
		return BFloat16
	}
	return Float32
}

// HasBFloat16 reports whether bf16 products are fast here. They are very slow on a CPU that lacks them,
// and on a card older than Ampere, such as a V100 or a T4. The Mock stands for a newer one, on any CPU.
func (d Device) HasBFloat16() bool {
	if d >= CUDA {
		card, _ := d.Card() // one that the driver cannot describe computes in fp32
		return card.HasBFloat16()
	}
	return d == Mock || cpu.X86.HasAVX512BF16 || cpu.X86.HasAMXBF16
}

// SetThreads sizes the CPU's pool, 0 meaning every core that the process may use, and returns the size.
func SetThreads(threads int) int {
	if threads == 0 {
		threads = ownCores()
	}
	onThread(func() { native.SetThreads(threads) })
	return threads
}

// Seed resets the random state that dropout draws on.
func Seed(seed uint64) { raise(native.Seed(seed)) }

// Zeros makes a tensor of them.
func (d Device) Zeros(kind Type, shape ...int) *Tensor {
	return d.call(func(out *libtch.Ctensor) { libtch.AtgZeros(out, wide(shape), len(shape), int32(kind), d.index()) })
}

// Floats copies values to the device. With no shape it is a vector.
func (d Device) Floats(values []float32, shape ...int) *Tensor {
	return upload(d, values, Float32, shape)
}

// Ints copies indexes to the device. With no shape it is a vector.
func (d Device) Ints(values []int64, shape ...int) *Tensor { return upload(d, values, Int64, shape) }

// Mask copies truth values to the device. With no shape it is a vector.
func (d Device) Mask(values []bool, shape ...int) *Tensor { return upload(d, values, Bool, shape) }

// Bytes copies little-endian elements to the device.
func (d Device) Bytes(data []byte, kind Type, shape ...int) *Tensor {
	return upload(d, data, kind, shape)
}

func upload[T any](d Device, values []T, kind Type, shape []int) *Tensor {
	if shape == nil {
		shape = []int{len(values)}
	}
	var element T
	if bytes := len(values) * int(unsafe.Sizeof(element)); bytes != elements(shape)*kind.size() {
		fail("tensor: %d bytes do not fill the shape %v", bytes, shape)
	}
	if len(values) == 0 {
		return d.Zeros(kind, shape...)
	}
	t := CPU.call(func(out *libtch.Ctensor) {
		*out = libtch.AtTensorOfData(unsafe.Pointer(&values[0]), wide(shape), uint(len(shape)), uint(kind.size()), int(kind))
	})
	if d == CPU {
		return t
	}
	counts.Uploads++
	counts.UploadBytes += elements(shape) * kind.size()
	defer t.free() // CUDA has taken the bytes of pageable memory by the time that it returns
	return d.call(func(out *libtch.Ctensor) { libtch.AtgToDevice(out, t.handle, d.index(), int32(kind), 1, 0) })
}
