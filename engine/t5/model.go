// Package t5 is the T5 model and its Hugging Face checkpoint files.
//
// Activations are packed: a batch is one matrix with a row for each real token, and only attention
// knows where a sequence ends. Methods that take or give tensors run inside tensor.Run.
package t5

import (
	"ddro/engine/tensor"
)

// Start is the token that the decoder begins from.
const Start = 0

// Options say where and how a model computes.
type Options struct {
	Device         tensor.Device
	Precision      tensor.Type // of the matrix products: Float32, BFloat16, or Int8 in a model that does not train
	Trainable      bool        // keep fp32 weights that gather gradients
	EmbeddingsOnly bool        // of a trainable model: no other weight gathers any
	HoldsLengths   bool        // nor do the lengths of a bag of words
}

// Model is a T5 encoder and decoder.
type Model struct {
	Config
	Options
	Parameters []*Parameter

	store            tensor.Store
	embedding, head  *Parameter             // the same one, if tied
	packedHeads      map[any]*tensor.Tensor // all of the head or a set of its rows, made when first wanted
	encoder, decoder stack
}

type stack struct {
	bias   *Parameter // [buckets, heads]: relative positions, shared by every block
	blocks []block
	norm   norm
}

type block struct {
	self, cross attention // an encoder's has no cross
	feedForward feedForward
}

type norm struct{ weight *Parameter }

type attention struct {
	norm                      norm
	query, keysValues, output *Parameter
}

type feedForward struct {
	norm           norm
	gate, up, down *Parameter // gate is nil under ReLU
}

// Close frees the weights. It is called outside any scope.
func (m *Model) Close() { m.store.Close() }

func (m *Model) linear(x *tensor.Tensor, weight *Parameter) *tensor.Tensor {
	return x.Linear(weight.Tensor, m.Precision)
}

func (n norm) forward(m *Model, x *tensor.Tensor) *tensor.Tensor {
	return x.RMSNorm(n.weight.Tensor, m.Epsilon)
}

// forward adds attention to the residual stream x. keysValues is given the normalised x.
func (a attention) forward(m *Model, x *tensor.Tensor, pattern tensor.Pattern, keysValues func(*tensor.Tensor) *tensor.Tensor) *tensor.Tensor {
	if a.output.silent {
		return x
	}
	return tensor.Scoped(func() *tensor.Tensor {
		h := a.norm.forward(m, x)
		mixed := pattern.Attend(m.linear(h, a.query), keysValues(h), m.Dropout)
		return x.AddLinear(mixed, a.output.Tensor, m.Precision, m.Dropout)
	})
}

func (f feedForward) forward(m *Model, x *tensor.Tensor) *tensor.Tensor {
	if f.down.silent {
		return x
	}
	return tensor.Scoped(func() *tensor.Tensor {
		h := f.norm.forward(m, x)
		var inner *tensor.Tensor
		if f.gate == nil {
			inner = h.LinearReLU(f.up.Tensor, m.Precision)
		} else {
			inner = m.linear(h, f.up).Mul(m.linear(h, f.gate).GELU())
		}
		return x.AddLinear(inner.Dropout(m.Dropout), f.down.Tensor, m.Precision, m.Dropout)
	})
}

func (m *Model) embed(tokens []int64) *tensor.Tensor {
	rows := m.embedding.LookUp(m.Device.Ints(tokens)).To(tensor.Float32)
	if m.HoldsLengths {
		rows = m.holdLengths(rows)
	}
	return rows.Dropout(m.Dropout)
}
