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
	groups := make([]tensor.Group, len(inputs))
	buckets := map[int][]int16{}
	for i, input := range inputs {
		rows := make([]int32, len(input))
		for j, token := range input {
			rows[j], tokens = int32(len(tokens)), append(tokens, int64(token))
		}
		if buckets[len(input)] == nil {
			buckets[len(input)] = m.encoderBuckets(len(input))
		}
		memory.rows[i], groups[i] = rows, tensor.Group{Queries: rows, Keys: rows, Buckets: buckets[len(input)]}
	}
	memory.States = tensor.Scoped(func() *tensor.Tensor {
		pattern := m.Device.Pattern(groups, m.encoder.bias.Tensor, m.Heads)
		x := m.embed(tokens)
		for _, b := range m.encoder.blocks {
			x = b.self.forward(m, x, pattern, func(h *tensor.Tensor) *tensor.Tensor { return m.linear(h, b.self.keysValues) })
			x = b.feedForward.forward(m, x)
		}
		return m.encoder.norm.forward(m, x).Dropout(m.Dropout)
	})
	return memory
}

func (m *Model) encoderBuckets(length int) []int16 {
	byOffset := make([]int16, 2*length)
	for i := range byOffset {
		byOffset[i] = m.bucket(i-length, true)
	}
	buckets := make([]int16, 0, length*length)
	for query := range length {
		buckets = append(buckets, byOffset[length-query:][:length]...)
	}
	return buckets
}
