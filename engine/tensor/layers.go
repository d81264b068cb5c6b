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

// A weight that is not packed must be laid out in tiles for each product. With only AVX2, that is a fifth
// slower than libtorch's BLAS.
var tilingPays = cpu.X86.HasAVX512F

func (d Device) fuses() bool { return fusing && d == CPU }

func (d Device) fusesProducts(precision Type) bool {
	return d.fuses() && (precision == Float32 || d.HasBFloat16())
}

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

// Linear is t·weightᵀ, with both factors at some precision, and a result at least as precise. t is
// [rows, in], and weight is [out, in].
func (t *Tensor) Linear(weight *Tensor, precision Type) *Tensor {
	t.needShape(0, weight.Shape()[1])
	switch {
	case weight.packed:
		return adopt(native.LinearPacked(t.fp32(), weight.raw(), weight.Shape()[0]))
	case tilingPays && t.Device().fusesProducts(precision):
		return adopt(native.Linear(t.fp32(), weight.fp32(), precision == BFloat16))
	}
	t, weight = t.To(precision), weight.To(precision)
	return t.call(func(out *libtch.Ctensor) { libtch.AtgLinear(out, t.live(), t.with(weight), nil) })
}

// Unrounded is the precision nearest to this one at which Linear gives fp32. The fused kernel does so from
// bf16 factors, but libtorch's product, and so a GPU's, has the type of its factors.
func (d Device) Unrounded(precision Type) Type {
	if precision == BFloat16 && (!tilingPays || !d.fusesProducts(precision)) {
		return Float32
	}
	return precision
}

// Pack stores a weight in the form in which products at some precision read it fastest. The result
// has no gradient, and is good only for Linear and Unpack.
func (t *Tensor) Pack(precision Type) *Tensor {
	if !t.Device().fusesProducts(precision) {
		return t.To(precision)
	}
	packed := adopt(native.Pack(t.fp32(), precision == BFloat16))
	packed.shape, packed.packed = t.Shape(), true
	return packed
}

// Unpack undoes Pack, but for its rounding. Any other tensor is returned as it is.
func (t *Tensor) Unpack() *Tensor {
	if !t.packed {
		return t
	}
	identity := CPU.call(func(out *libtch.Ctensor) { libtch.AtgEye(out, int64(t.shape[1]), int32(Float32), int32(CPU)) })
	return identity.Linear(t, t.Type()).Permute(1, 0).unary(libtch.AtgContiguous)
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
