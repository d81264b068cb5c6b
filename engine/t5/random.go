package t5

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"ddro/engine/tensor"
)

// Layers that add to the residual stream start this much quieter than Hugging Face's, but for
// cross-attention. A new model is then a bag of words, and learns from there in fewer steps.
const quiet = 0.02

// New makes a model with random weights. They are drawn in Go, so they are the same on every device.
func New(config Config, options Options, seed uint64) (*Model, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	m := layOut(config, options)
	random := rand.New(rand.NewPCG(seed, 0))
	return m, m.fill(func(p *Parameter, name string) (*tensor.Tensor, error) {
		if p.spread == 0 {
			return m.Device.Zeros(tensor.Float32, p.shape...).Shift(1), nil
		}
		spread := p.spread
		if strings.HasSuffix(name, "SelfAttention.o.weight") || strings.HasSuffix(name, ".wo.weight") {
			spread *= quiet
		}
		return m.normal(random, spread, p.shape[0], p.shape[1]), nil
	})
}

func (m *Model) normal(random *rand.Rand, spread float64, rows, columns int) *tensor.Tensor {
	values := make([]float32, rows*columns)
	for i := range values {
		values[i] = float32(spread * random.NormFloat64())
	}
	return m.Device.Floats(values, rows, columns)
}

// Grow extends the vocabulary for PQ's codes, and gives the model a new, untied head, since no code
// means what any word meant. New embeddings are as widely spread as the old ones.
func (m *Model) Grow(vocabulary int, seed uint64) error {
	random := rand.New(rand.NewPCG(seed, 1))
	return tensor.Run(func() error {
		old := m.embedding.Detach().To(tensor.Float32)
		spread := math.Sqrt(float64(old.Mul(old).Total().Floats()[0]) / float64(m.Vocabulary*m.Width))
		m.set(m.embedding, tensor.Concat(old, m.normal(random, spread, vocabulary-m.Vocabulary, m.Width)))
		if m.Tied {
			m.head = &Parameter{Names: []string{headName}}
			m.Parameters = append(m.Parameters, m.head)
		}
		// With no scaling, transformers 4 and 5 agree on what an untied head means.
		m.Vocabulary, m.Tied, m.ScaleOutput = vocabulary, false, false
		m.set(m.head, m.normal(random, 1/math.Sqrt(float64(m.Width)), vocabulary, m.Width))
		m.embedding.shape, m.head.shape = []int{vocabulary, m.Width}, []int{vocabulary, m.Width}
		return nil
	})
}

// Extend adds a token for each of some phrases, and leaves the rest as they are. A new token starts as
// the mean of its phrase's tokens, so a pretrained model already has an idea of it.
func (m *Model) Extend(phrases [][]int32) error {
	var tokens, owners []int64
	shares := make([]float32, len(phrases))
	for i, phrase := range phrases {
		for _, token := range phrase {
			tokens, owners = append(tokens, int64(token)), append(owners, int64(i))
		}
		shares[i] = 1 / float32(max(1, len(phrase)))
	}
	return tensor.Run(func() error {
		m.Vocabulary += len(phrases)
		for _, table := range slices.Compact([]*Parameter{m.embedding, m.head}) {
			old := table.Detach().To(tensor.Float32)
			sums := old.Rows(m.Device.Ints(tokens)).SumInto(len(phrases), m.Device.Ints(owners))
			m.set(table, tensor.Concat(old, sums.Mul(m.Device.Floats(shares, len(shares), 1))))
			table.shape = []int{m.Vocabulary, m.Width}
		}
		return nil
	})
}
