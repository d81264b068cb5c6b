package tensor

import (
	"math"

	"github.com/sugarme/gotch/libtch"

	"ddro/engine/tensor/internal/native"
)

// The layers that BERT and sentence encoders have and T5 lacks. Their fused kernels give no gradient, so they serve only inside Run.

// LayerNorm gives each row of [rows, width] mean 0 and variance 1, multiplies it by weight, and adds bias.
func (t *Tensor) LayerNorm(weight, bias *Tensor, epsilon float64) *Tensor {
	return t.call(func(out *libtch.Ctensor) {
		libtch.AtgLayerNorm(out, t.live(), wide(weight.Shape()), 1, t.with(weight), t.with(bias), epsilon, 0)
	})
}

// Tanh is the hyperbolic tangent of each element.
func (t *Tensor) Tanh() *Tensor { return t.unary(libtch.AtgTanh) }

// UnitRows scales each row of [rows, width] to length 1. A row of zeros stays as it is.
func (t *Tensor) UnitRows() *Tensor {
	return t.Mul(t.Mul(t).Sum(1).Shift(1e-24).unary(libtch.AtgRsqrt).Reshape(-1, 1))
}

// Affine is Linear plus a bias.
func (t *Tensor) Affine(weight, bias *Tensor, precision Type) *Tensor {
	out, in := weight.Shape()[0], weight.Shape()[1]
	if ownProductsPay && weight.packed && weight.Type() == Float32 && out%16 == 0 && out == elements(bias.Shape()) && !tracking {
		t.needShape(0, in)
		return adopt(native.Affine(t.fp32(), weight.raw(), bias.fp32()))
	}
	return t.Linear(weight, precision).Add(bias)
}

// ExactGELU is x·Φ(x), Hugging Face's gelu.
func (t *Tensor) ExactGELU() *Tensor {
	if t.Device().fuses() && !tracking {
		return adopt(native.ExactGELU(t.fp32()))
	}
	return t.Mul(t.Scale(1 / math.Sqrt2).unary(libtch.AtgErf).Shift(1)).Scale(0.5)
}

// Sequences is the Pattern of sequences that lie end to end, in which every query sees all its own
// sequence's keys, with no bias. It takes the number of each sequence's queries and keys, none of which is 0.
func (d Device) Sequences(queries, keys []int, heads int, precision Type) Pattern {
	s := &sequences{starts(queries), starts(keys), heads}
	if d.fuses() && !tracking {
		return s
	}
	groups := make([]Group, len(keys))
	for i := range groups {
		groups[i] = Group{Queries: rowsBetween(s.queries[i], s.queries[i+1]), Keys: rowsBetween(s.keys[i], s.keys[i+1])}
	}
	return d.Pattern(groups, nil, heads, precision)
}

// sequences holds the row at which each sequence starts, and then the number of rows.
type sequences struct {
	queries, keys []int64
	heads         int
}

func starts(lengths []int) []int64 {
	rows := make([]int64, len(lengths)+1)
	for i, length := range lengths {
		if length < 1 {
			fail("tensor: a sequence has %d rows", length)
		}
		rows[i+1] = rows[i] + int64(length)
	}
	return rows
}

func rowsBetween(from, to int64) (rows []int32) {
	for row := from; row < to; row++ {
		rows = append(rows, int32(row))
	}
	return rows
}

func (s *sequences) Attend(queries, keysValues *Tensor, _ float64) *Tensor {
	last, shape := len(s.keys)-1, queries.Shape()
	if len(s.queries) != len(s.keys) || shape[0] != int(s.queries[last]) || shape[1]%s.heads != 0 {
		fail("tensor: queries of the shape %v do not fit their pattern", shape)
	}
	keysValues.needShape(int(s.keys[last]), 2*shape[1])
	return adopt(native.AttendWhole(queries.fp32(), keysValues.fp32(), s.queries, s.keys, s.heads))
}
