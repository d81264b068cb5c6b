package tensor

import (
	"unsafe"

	"github.com/sugarme/gotch/libtch"

	"ddro/engine/tensor/internal/native"
)

// Type is an element type, numbered as libtorch numbers them.
type Type int32

const (
	Int8     Type = 1 // of packed weights alone
	int32s   Type = 3
	Int64    Type = 4
	Float16  Type = 5
	Float32  Type = 6
	Bool     Type = 11
	BFloat16 Type = 15

	defaultType = -1
)

func (t Type) size() int {
	switch t {
	case Int64:
		return 8
	case Float32, int32s:
		return 4
	case Bool, Int8:
		return 1
	default:
		return 2
	}
}

// Tensor is a handle to a libtorch tensor. Using one after its scope has ended is an error.
type Tensor struct {
	handle libtch.Ctensor
	device Device
	shape  []int // fetched when first wanted
	packed bool  // by Pack, so that libtorch has it in another shape

	block *block // its share of the mock GPU's memory, if it lives there
}

func (t *Tensor) live() libtch.Ctensor {
	if t == nil || t.handle == nil {
		fail("tensor: used after it was freed")
	}
	return t.handle
}

func (t *Tensor) free() {
	if t.handle != nil {
		libtch.AtFree(t.handle)
		t.handle = nil
		counts.Live--
		t.block.release()
	}
}

// clone gives another handle to the same tensor, which no scope owns yet.
func (t *Tensor) clone() *Tensor {
	return &Tensor{handle: libtch.AtShallowClone(t.live()), device: t.device, shape: t.shape, packed: t.packed, block: t.block.retain()}
}

// handle is that of an operand, which must live on this device.
func (d Device) handle(t *Tensor) libtch.Ctensor {
	if t.Device() != d {
		fail("%w: an operation on %s was given a tensor on %s", ErrWrongDevice, d, t.device)
	}
	return t.handle
}

// with is the handle of another operand, which must live where t does.
func (t *Tensor) with(other *Tensor) libtch.Ctensor { return t.Device().handle(other) }

// call runs one gotch operation, whose result lives on this device, and hands that to the scope.
func (d Device) call(operation func(out *libtch.Ctensor)) *Tensor {
	return mock.allocate(d.share(operation))
}

// share is call for an operation whose result has no memory of its own.
func (d Device) share(operation func(out *libtch.Ctensor)) *Tensor {
	var out libtch.Ctensor
	operation(&out)
	check()
	return own(&Tensor{handle: out, device: d})
}

func (t *Tensor) call(operation func(out *libtch.Ctensor)) *Tensor { return t.Device().call(operation) }

func (t *Tensor) view(operation func(out *libtch.Ctensor, self libtch.Ctensor)) *Tensor {
	view := t.Device().share(func(out *libtch.Ctensor) { operation(out, t.handle) })
	view.block = t.block.retain()
	return view
}

// adopt is call for a native function that has already run.
func (d Device) adopt(out native.Handle, failure string) *Tensor {
	raise(failure)
	return mock.allocate(own(&Tensor{handle: libtch.Ctensor(out), device: d}))
}

// adopt takes the result of a fused kernel.
func adopt(out native.Handle, failure string) *Tensor { return CPU.adopt(out, failure) }

// Shape is not to be changed.
func (t *Tensor) Shape() []int {
	if t.shape == nil {
		dims := int(libtch.AtDim(t.live()))
		sizes := make([]int64, dims+1)
		libtch.AtShape(t.handle, unsafe.Pointer(&sizes[0]))
		t.shape = make([]int, dims)
		for i := range t.shape {
			t.shape[i] = int(sizes[i])
		}
	}
	return t.shape
}

// Type is that of the elements.
func (t *Tensor) Type() Type { return Type(libtch.AtScalarType(t.live())) }

// Device is where the tensor lives.
func (t *Tensor) Device() Device {
	t.live()
	return t.device
}

// Floats copies the tensor back to the host. On a GPU this waits for all queued work.
func (t *Tensor) Floats() []float32 {
	values := make([]float32, elements(t.Shape()))
	counts.Reads++
	counts.ReadBytes += 4 * len(values)
	if len(values) > 0 {
		libtch.AtCopyData(t.To(Float32).live(), unsafe.Pointer(&values[0]), uint(len(values)), 4)
		check()
	}
	return values
}

// Trainable marks a leaf tensor as one whose gradient is wanted.
func (t *Tensor) Trainable() *Tensor {
	return t.view(func(out *libtch.Ctensor, self libtch.Ctensor) { libtch.AtgSetRequiresGrad(out, self, 1) })
}

// Detach shares the values, but not the history.
func (t *Tensor) Detach() *Tensor { return t.view(libtch.AtgDetach) }

// Backward adds this scalar's gradient to that of each trainable tensor behind it.
func (t *Tensor) Backward() {
	libtch.AtBackward(t.live(), 0, 0)
	check()
}

// Gradient is what Backward has accumulated.
func (t *Tensor) Gradient() *Tensor {
	if gradient := t.gradient(); gradient != nil {
		return gradient
	}
	return t.Device().Zeros(t.Type(), t.Shape()...)
}

// gradient is nil before the first Backward.
func (t *Tensor) gradient() *Tensor {
	if gradient := t.view(libtch.AtgGrad); libtch.AtDefined(gradient.handle) {
		return gradient
	}
	return nil
}

// ClearGradient forgets what Backward has accumulated. It allocates nothing.
func (t *Tensor) ClearGradient() {
	Scoped(func() *Tensor {
		if gradient := t.gradient(); gradient != nil {
			gradient.view(libtch.AtgZero_)
		}
		return nil
	})
}

// Assign overwrites the tensor's values in place.
func (t *Tensor) Assign(values *Tensor) {
	libtch.AtCopy_(t.live(), t.with(values))
	check()
}

func elements(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// wide converts sizes for gotch, which reads the first element even of an empty list.
func wide(sizes []int) []int64 {
	out := make([]int64, len(sizes)+1)
	for i, size := range sizes {
		out[i] = int64(size)
	}
	return out
}
