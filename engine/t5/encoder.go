package t5

import "ddro/engine/tensor"

// Memory is a batch of inputs as the encoder has read them.
type Memory struct {
	States *tensor.Tensor // [tokens of all inputs, width]
	rows   [][]int32      // each input's rows
}

// Encode reads inputs of any lengths. None may be empty.
func (m *Model) Encode(inputs [][]int32) Memory {
	var tokens []int64
	memory := Memory{rows: make([][]int32, len(inputs))}
	for i, input := range inputs {
		rows := make([]int32, len(input))
		for j, token := range input {
			rows[j], tokens = int32(len(tokens)), append(tokens, int64(token))
		}
		memory.rows[i] = rows
	}
	bucket := func(offset int) int16 { return m.bucket(offset, true) }
	memory.States = tensor.Scoped(func() *tensor.Tensor {
		pattern := m.Device.Relative(memory.rows, bucket, m.encoder.bias.Tensor, m.Heads, m.Precision)
		x := m.embed(tokens)
		for _, b := range m.encoder.blocks {
			x = b.self.forward(m, x, pattern, func(h *tensor.Tensor) *tensor.Tensor { return m.linear(h, b.self.keysValues) })
			x = b.feedForward.forward(m, x)
		}
		return m.encoder.norm.forward(m, x).Dropout(m.Dropout)
	})
	return memory
}
