package t5

import "ddro/engine/tensor"

// Embedding is the table of input embeddings, [vocabulary, width].
func (m *Model) Embedding() *Parameter { return m.embedding }

// Head is the table of output rows, [vocabulary, width]. In a tied model it is the Embedding.
func (m *Model) Head() *Parameter { return m.head }

// SetRows overwrites some tokens' rows in one of a trainable model's tables. The values lie end to end.
// It runs inside tensor.Run.
func (m *Model) SetRows(table *Parameter, tokens []int64, values []float32) {
	for i, token := range tokens {
		tensor.Scoped(func() *tensor.Tensor {
			table.Narrow(0, int(token), 1).Assign(m.Device.Floats(values[i*m.Width:][:m.Width], 1, m.Width))
			return nil
		})
	}
}
