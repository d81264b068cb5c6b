package tensor

import (
	"github.com/sugarme/gotch/libtch"

	"ddro/engine/tensor/internal/native"
)

// Linear is t·weightᵀ, in t's type. t is [rows, in], and weight is [out, in].
func (t *Tensor) Linear(weight *Tensor) *Tensor {
	weight = weight.To(t.Type())
	return call(func(out *libtch.Ctensor) { libtch.AtgLinear(out, t.live(), weight.live(), nil) })
}

// ReLU is max(t, 0).
func (t *Tensor) ReLU() *Tensor { return t.unary(libtch.AtgRelu) }

// GELU is the tanh approximation, Hugging Face's gelu_new.
func (t *Tensor) GELU() *Tensor { return adopt(native.GELU(native.Handle(t.live()))) }

// Dropout zeroes a share of the elements and scales up the rest. It acts only inside Differentiate.
func (t *Tensor) Dropout(share float64) *Tensor {
	if share == 0 || !tracking {
		return t
	}
	return call(func(out *libtch.Ctensor) { libtch.AtgDropout(out, t.live(), share, 1) })
}

// RMSNorm divides each row of [rows, width] by its root mean square, and multiplies it by weight.
func (t *Tensor) RMSNorm(weight *Tensor, epsilon float64, kind Type) *Tensor {
	meanSquare := t.Mul(t).Sum(1).Scale(1 / float64(t.Shape()[1]))
	return t.Mul(meanSquare.Shift(epsilon).unary(libtch.AtgRsqrt).Reshape(-1, 1)).Mul(weight).To(kind)
}
