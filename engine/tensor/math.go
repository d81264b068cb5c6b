package tensor

import "github.com/sugarme/gotch/libtch"

func (t *Tensor) unary(operation func(out *libtch.Ctensor, self libtch.Ctensor)) *Tensor {
	return t.call(func(out *libtch.Ctensor) { operation(out, t.live()) })
}

func (t *Tensor) binary(operation func(out *libtch.Ctensor, self, other libtch.Ctensor), other *Tensor) *Tensor {
	return t.call(func(out *libtch.Ctensor) { operation(out, t.live(), t.with(other)) })
}

func (t *Tensor) scalar(operation func(out *libtch.Ctensor, self libtch.Ctensor, other libtch.Cscalar), value float64) *Tensor {
	scalar := libtch.AtsFloat(value)
	defer libtch.AtsFree(scalar)
	return t.call(func(out *libtch.Ctensor) { operation(out, t.live(), scalar) })
}

// Elementwise operations, which broadcast as PyTorch's do.

func (t *Tensor) Add(other *Tensor) *Tensor     { return t.binary(libtch.AtgAdd, other) }
func (t *Tensor) Sub(other *Tensor) *Tensor     { return t.binary(libtch.AtgSub, other) }
func (t *Tensor) Mul(other *Tensor) *Tensor     { return t.binary(libtch.AtgMul, other) }
func (t *Tensor) Greater(other *Tensor) *Tensor { return t.binary(libtch.AtgGtTensor, other) }
func (t *Tensor) Equal(other *Tensor) *Tensor   { return t.binary(libtch.AtgEqTensor, other) }
func (t *Tensor) Scale(factor float64) *Tensor  { return t.scalar(libtch.AtgMulScalar, factor) }
func (t *Tensor) Shift(offset float64) *Tensor  { return t.scalar(libtch.AtgAddScalar, offset) }
func (t *Tensor) Abs() *Tensor                  { return t.unary(libtch.AtgAbs) }
func (t *Tensor) Log2() *Tensor                 { return t.unary(libtch.AtgLog2) }
func (t *Tensor) Reciprocal() *Tensor           { return t.unary(libtch.AtgReciprocal) }
func (t *Tensor) LogSigmoid() *Tensor           { return t.unary(libtch.AtgLogSigmoid) }

// Fill replaces the elements where the mask is true.
func (t *Tensor) Fill(mask *Tensor, value float64) *Tensor {
	return t.scalar(func(out *libtch.Ctensor, self libtch.Ctensor, scalar libtch.Cscalar) {
		libtch.AtgMaskedFill(out, self, t.with(mask), scalar)
	}, value)
}

// To converts the elements. It costs nothing if they have that type already.
func (t *Tensor) To(kind Type) *Tensor {
	if t.Type() == kind {
		return t
	}
	return t.call(func(out *libtch.Ctensor) { libtch.AtgTotype(out, t.live(), int32(kind)) })
}

// MatMul is the matrix product, batched over any leading dimensions.
func (t *Tensor) MatMul(other *Tensor) *Tensor { return t.binary(libtch.AtgMatmul, other) }

// Total is the sum of all elements.
func (t *Tensor) Total() *Tensor {
	return t.call(func(out *libtch.Ctensor) { libtch.AtgSum(out, t.live(), defaultType) })
}

// Sum removes a dimension.
func (t *Tensor) Sum(dim int) *Tensor {
	return t.call(func(out *libtch.Ctensor) { libtch.AtgSumDimIntlist(out, t.live(), wide([]int{dim}), 1, 0, defaultType) })
}

// SumInto adds row i to row bins[i] of n rows of zeros.
func (t *Tensor) SumInto(n int, bins *Tensor) *Tensor {
	zeros := t.Device().Zeros(t.Type(), append([]int{n}, t.Shape()[1:]...)...)
	return t.call(func(out *libtch.Ctensor) { libtch.AtgIndexAdd(out, zeros.handle, 0, t.with(bins), t.live()) })
}

// LogSoftmax is over the last dimension, in fp32.
func (t *Tensor) LogSoftmax() *Tensor {
	return t.call(func(out *libtch.Ctensor) { libtch.AtgLogSoftmax(out, t.live(), -1, int32(Float32)) })
}

// Top gives the k highest elements of each row, highest first, and their columns. NaN counts as the highest.
func (t *Tensor) Top(k int) (values, columns *Tensor) {
	var both [2]libtch.Ctensor // gotch writes two handles
	libtch.AtgTopk(&both[0], t.live(), int64(k), -1, 1, 1)
	check()
	values, columns = own(&Tensor{handle: both[0], device: t.device}), own(&Tensor{handle: both[1], device: t.device})
	return mock.allocate(values), mock.allocate(columns)
}
