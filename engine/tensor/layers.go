package tensor

import (
	"os"

	"github.com/sugarme/gotch/libtch"
	"golang.org/x/sys/cpu"

	"ddro/engine/tensor/internal/native"
)

// Each layer is written with libtorch's operations, which is how a GPU runs it. On an x86 CPU a fused
// kernel takes its place, unless DDRO_KERNELS=libtorch.
var fusing = cpu.X86.HasAVX2 && os.Getenv("DDRO_KERNELS") != "libtorch"

func (d Device) fuses() bool { return fusing && d == CPU }

// raw is the handle for a fused kernel, which reads the elements through a pointer.
func (t *Tensor) raw() native.Handle {
	if t.Device() != CPU {
		fail("%w: a CPU kernel was given a tensor on %s", ErrWrongDevice, t.device)
	}
	return native.Handle(t.live())
}

func (t *Tensor) fp32() native.Handle { return t.To(Float32).raw() }

// needShape guards the fused kernels, which trust their sizes.
func (t *Tensor) needShape(rows, columns int) {
	if shape := t.Shape(); len(shape) != 2 || shape[0] < rows || shape[1] != columns {
		fail("tensor: the shape %v is not that of %d or more rows of %d", shape, rows, columns)
	}
}

// LookUp is Rows for a table of weights, whose gradient it gathers in place.
func (t *Tensor) LookUp(index *Tensor) *Tensor {
	if !tracking || !t.Device().fuses() || t.Type() != Float32 {
		return t.Rows(index)
	}
	return adopt(native.LookUp(t.raw(), index.raw()))
}

// ReLU is max(t, 0).
func (t *Tensor) ReLU() *Tensor { return t.unary(libtch.AtgRelu) }

// GELU is the tanh approximation, Hugging Face's gelu_new.
func (t *Tensor) GELU() *Tensor { return t.Device().adopt(native.GELU(native.Handle(t.live()))) }

// Dropout zeroes a share of the elements and scales up the rest. It acts only inside Differentiate.
func (t *Tensor) Dropout(share float64) *Tensor {
	switch {
	case share == 0 || !tracking:
		return t
	case t.Device().fuses():
		return adopt(native.Dropout(t.fp32(), share))
	}
	return t.call(func(out *libtch.Ctensor) { libtch.AtgDropout(out, t.live(), share, 1) })
}

// RMSNorm divides each row of [rows, width] by its root mean square, and multiplies it by weight.
func (t *Tensor) RMSNorm(weight *Tensor, epsilon float64) *Tensor {
	t.needShape(0, elements(weight.Shape()))
	if t.Device().fuses() {
		return adopt(native.RMSNorm(t.fp32(), weight.fp32(), epsilon))
	}
	meanSquare := t.Mul(t).Sum(1).Scale(1 / float64(t.Shape()[1]))
	return t.Mul(meanSquare.Shift(epsilon).unary(libtch.AtgRsqrt).Reshape(-1, 1)).Mul(weight)
}
