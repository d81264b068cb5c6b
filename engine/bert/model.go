// Package bert is the BERT encoder, for inference, and its Hugging Face checkpoint files.
//
// As in package t5, activations are packed: a batch is one matrix with a row for each real token.
// Methods that give tensors run inside tensor.Run.
package bert

import (
	"slices"

	"ddro/engine/tensor"
	"ddro/engine/text"
)

// Model is a BERT, with a head that gives one score if it was loaded as a cross-encoder.
type Model struct {
	Config
	device    tensor.Device
	precision tensor.Type // of the matrix products

	store                    tensor.Store
	tokens, positions, types *tensor.Tensor // the embedding tables
	norm                     norm
	blocks                   []block
	pooler, classifier       linear
}

type block struct {
	query, keysValues, output linear // the query's weights include attention's 1/√size
	attentionNorm             norm
	up, down                  linear
	feedForwardNorm           norm
}

type linear struct{ weight, bias *tensor.Tensor }

type norm struct{ weight, bias *tensor.Tensor }

// Close frees the weights. It is called outside any scope.
func (m *Model) Close() { m.store.Close() }

func (l linear) forward(m *Model, x *tensor.Tensor) *tensor.Tensor {
	return x.Affine(l.weight, l.bias, m.precision)
}

func (n norm) forward(m *Model, x *tensor.Tensor) *tensor.Tensor {
	return x.LayerNorm(n.weight, n.bias, m.Epsilon)
}

// forward gives the next states of the rows x, which attend to the rows of context.
func (b block) forward(m *Model, x, context *tensor.Tensor, pattern tensor.Pattern) *tensor.Tensor {
	x = tensor.Scoped(func() *tensor.Tensor {
		mixed := pattern.Attend(b.query.forward(m, x), b.keysValues.forward(m, context), 0)
		return b.attentionNorm.forward(m, x.Add(b.output.forward(m, mixed)))
	})
	return tensor.Scoped(func() *tensor.Tensor {
		inner := b.up.forward(m, x).ExactGELU()
		return b.feedForwardNorm.forward(m, x.Add(b.down.forward(m, inner)))
	})
}

// through embeds the inputs, and takes them through some blocks.
func (m *Model) through(blocks []block, inputs []text.Input) *tensor.Tensor {
	var tokens, positions, types []int64
	for _, input := range inputs {
		for i, token := range input.IDs {
			tokens, positions, types = append(tokens, int64(token)), append(positions, int64(i)), append(types, int64(input.Types[i]))
		}
	}
	return tensor.Scoped(func() *tensor.Tensor {
		rows := func(table *tensor.Tensor, index []int64) *tensor.Tensor { return table.Rows(m.device.Ints(index)) }
		x := m.norm.forward(m, rows(m.tokens, tokens).Add(rows(m.types, types)).Add(rows(m.positions, positions)))
		pattern := m.device.Sequences(lengths(inputs), lengths(inputs), m.Heads, m.precision)
		for _, b := range blocks {
			x = b.forward(m, x, x, pattern)
		}
		return x
	})
}

func lengths(inputs []text.Input) []int {
	counts := make([]int, len(inputs))
	for i, input := range inputs {
		counts[i] = len(input.IDs)
	}
	return counts
}

// States is the last state of every token, as [tokens of all inputs, width]. No input may be empty,
// or longer than Positions.
func (m *Model) States(inputs []text.Input) *tensor.Tensor { return m.through(m.blocks, inputs) }

// First is the last state of each input's first token, [CLS], as [inputs, width]. The last block is
// computed for that token alone.
func (m *Model) First(inputs []text.Input) *tensor.Tensor {
	firsts := make([]int64, len(inputs))
	for i := 1; i < len(inputs); i++ {
		firsts[i] = firsts[i-1] + int64(len(inputs[i-1].IDs))
	}
	last := len(m.blocks) - 1
	x := m.through(m.blocks[:last], inputs)
	pattern := m.device.Sequences(slices.Repeat([]int{1}, len(inputs)), lengths(inputs), m.Heads, m.precision)
	return m.blocks[last].forward(m, x.Rows(m.device.Ints(firsts)), x, pattern)
}

// Scores is a cross-encoder's logit for each input, as [inputs, 1].
func (m *Model) Scores(inputs []text.Input) *tensor.Tensor {
	pooled := m.pooler.forward(m, m.First(inputs)).Tanh()
	// In fp32, since bf16 would round close scores into ties.
	return pooled.Affine(m.classifier.weight, m.classifier.bias, tensor.Float32)
}
