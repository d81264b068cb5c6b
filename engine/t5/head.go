package t5

import (
	"math"

	"ddro/engine/tensor"
)

// Logits scores the whole vocabulary for each of the decoder's states. They are [rows, vocabulary], in fp32:
// bf16 would round a logit between 16 and 32 to an eighth.
func (m *Model) Logits(states *tensor.Tensor) *tensor.Tensor {
	return m.project(states, nil, m.Device.Unrounded(m.Precision), func() *tensor.Tensor { return m.head.Tensor })
}

// LogitsOf scores only the given tokens, in fp32. They are [rows, tokens].
func (m *Model) LogitsOf(states *tensor.Tensor, tokens []int64) *tensor.Tensor {
	return m.scale(states).Linear(m.head.LookUp(m.Device.Ints(tokens)), tensor.Float32)
}

// Choices is the log-softmax of each state's own tokens, as in tensor.Choices, and likewise may be nil.
func (m *Model) Choices(states *tensor.Tensor, tokens, starts []int64) *tensor.Tensor {
	return m.scale(states).Choices(m.head.Tensor, tokens, starts)
}

// LogitsOfSet is LogitsOf for tokens that every query needs. The key stands for them, so that a model
// which is not training gathers their rows once.
func (m *Model) LogitsOfSet(states *tensor.Tensor, key any, tokens func() []int64) *tensor.Tensor {
	precision := tensor.Float32
	if m.Precision == tensor.Int8 {
		precision = tensor.Int8
	}
	return m.project(states, key, precision, func() *tensor.Tensor { return m.head.LookUp(m.Device.Ints(tokens())) })
}

func (m *Model) project(states *tensor.Tensor, key any, precision tensor.Type, rows func() *tensor.Tensor) *tensor.Tensor {
	if m.Trainable {
		return m.scale(states).Linear(rows(), precision)
	}
	if m.packedHeads[key] == nil {
		m.packedHeads[key] = m.store.Keep(rows().Pack(precision))
	}
	return m.scale(states).Linear(m.packedHeads[key], precision)
}

func (m *Model) scale(states *tensor.Tensor) *tensor.Tensor {
	if !m.ScaleOutput {
		return states
	}
	return states.Scale(1 / math.Sqrt(float64(m.Width)))
}
