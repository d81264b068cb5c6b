package tensor

import (
	"github.com/sugarme/gotch/libtch"
	"golang.org/x/sys/cpu"

	"ddro/engine/tensor/internal/native"
)

// A weight that is not packed must be laid out in tiles for each product. With only AVX2, that is a fifth
// slower than libtorch's BLAS.
var tilingPays = cpu.X86.HasAVX512F

// With only AVX2, our own loops for fp32 are faster than oneDNN's.
var ownProductsPay = !cpu.X86.HasAVX512F

func init() { native.ChooseLoops(ownProductsPay) }

// HasInt8 reports whether weights can be packed as Int8 here, which takes the fused kernels.
func (d Device) HasInt8() bool { return d.fuses() }

func (d Device) fusesProducts(precision Type) bool {
	return d.fuses() && (precision != BFloat16 || d.HasBFloat16())
}

// Linear is t·weightᵀ, with both factors at some precision, and a result at least as precise. t is
// [rows, in], and weight is [out, in].
func (t *Tensor) Linear(weight *Tensor, precision Type) *Tensor {
	if product := t.fusedLinear(weight, precision, nil, false); product != nil {
		return product
	}
	t, weight = t.To(precision), weight.To(precision)
	return t.call(func(out *libtch.Ctensor) { libtch.AtgLinear(out, t.live(), t.with(weight), nil) })
}

// LinearReLU is Linear and then ReLU.
func (t *Tensor) LinearReLU(weight *Tensor, precision Type) *Tensor {
	if product := t.fusedLinear(weight, precision, nil, true); product != nil {
		return product
	}
	return t.Linear(weight, precision).ReLU()
}

// AddLinear adds to t, after dropout, the Linear of x. The two have one shape.
func (t *Tensor) AddLinear(x, weight *Tensor, precision Type, dropout float64) *Tensor {
	if dropout == 0 || !tracking {
		t.needShape(x.Shape()[0], weight.Shape()[0])
		if sum := x.fusedLinear(weight, precision, t, false); sum != nil {
			return sum
		}
	}
	return t.Add(x.Linear(weight, precision).Dropout(dropout))
}

// fusedLinear is nil where the kernel does not serve. The addend may be nil.
func (t *Tensor) fusedLinear(weight *Tensor, precision Type, addend *Tensor, rectify bool) *Tensor {
	t.needShape(0, weight.Shape()[1])
	if !weight.packed && (!tilingPays || !t.Device().fusesProducts(precision)) {
		return nil
	}
	finish := native.Finish{Rectify: rectify}
	if addend != nil {
		finish.Addend = addend.fp32()
	}
	if weight.packed {
		return adopt(native.LinearPacked(t.fp32(), weight.raw(), weight.Shape()[0], finish))
	}
	return adopt(native.Linear(t.fp32(), weight.fp32(), precision == BFloat16, finish))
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
// has no gradient, and is good only for Linear and Unpack. Under Int8, each 256 values of a row have
// their own scale, and those that they are multiplied by are rounded likewise, to 16 bits.
func (t *Tensor) Pack(precision Type) *Tensor {
	if precision == Int8 && !t.Device().HasInt8() {
		fail("tensor: int8 products need the kernels for an x86 CPU")
	}
	if !t.Device().fusesProducts(precision) {
		return t.To(precision)
	}
	packed := adopt(native.Pack(t.fp32(), precision.size()))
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
