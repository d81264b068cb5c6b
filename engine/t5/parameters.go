package t5

import (
	"fmt"
	"math"
	"slices"

	"ddro/engine/tensor"
)

// The checkpoint's names for the two tables with a row for each token.
const (
	embeddingName = "shared.weight"
	headName      = "lm_head.weight"
)

// A Parameter is one weight tensor.
type Parameter struct {
	*tensor.Tensor
	// Names are those of the checkpoint tensors that it stacks along its first dimension. Keys and
	// values are two there and one here, so that they take one product.
	Names []string

	shape  []int   // of each of them
	spread float64 // the standard deviation that it starts with; 0 for a norm's ones
	matrix bool    // it is only ever multiplied, so a model that does not train may keep it packed
	silent bool    // it is all zeros and does not learn, so a layer that ends in it adds nothing
}

// IsEmbedding reports whether this is the table of input embeddings.
func (p *Parameter) IsEmbedding() bool { return p.Names[0] == embeddingName }

// layOut names and shapes a model's parameters, but gives them no values. The spreads are those of
// Hugging Face's initialisation.
func layOut(config Config, options Options) *Model {
	m := &Model{Config: config, Options: options, packedHeads: map[any]*tensor.Tensor{}}
	add := func(p Parameter) *Parameter {
		m.Parameters = append(m.Parameters, &p)
		return &p
	}
	matrix := func(out, in, fan int, names ...string) *Parameter {
		return add(Parameter{Names: names, shape: []int{out, in}, spread: 1 / math.Sqrt(float64(fan)), matrix: true})
	}
	newNorm := func(name string) norm { return norm{add(Parameter{Names: []string{name}, shape: []int{m.Width}})} }
	width, inner := m.Width, m.Heads*m.HeadSize
	newAttention := func(layer, kind string) attention {
		at := layer + kind
		return attention{
			norm:       newNorm(layer + "layer_norm.weight"),
			query:      matrix(inner, width, width*m.HeadSize, at+".q.weight"),
			keysValues: matrix(inner, width, width, at+".k.weight", at+".v.weight"),
			output:     matrix(width, inner, inner, at+".o.weight"),
		}
	}
	newFeedForward := func(layer string) feedForward {
		at := layer + "DenseReluDense."
		f := feedForward{norm: newNorm(layer + "layer_norm.weight"), down: matrix(width, m.FeedForward, m.FeedForward, at+"wo.weight")}
		if m.Activation == GatedGELU {
			f.gate, f.up = matrix(m.FeedForward, width, width, at+"wi_0.weight"), matrix(m.FeedForward, width, width, at+"wi_1.weight")
		} else {
			f.up = matrix(m.FeedForward, width, width, at+"wi.weight")
		}
		return f
	}
	newStack := func(name string, layers int) stack {
		s := stack{norm: newNorm(name + ".final_layer_norm.weight"), bias: add(Parameter{
			Names: []string{name + ".block.0.layer.0.SelfAttention.relative_attention_bias.weight"},
			shape: []int{m.Buckets, m.Heads}, spread: 1 / math.Sqrt(float64(width)),
		})}
		for i := range layers {
			layer := func(j int) string { return fmt.Sprintf("%s.block.%d.layer.%d.", name, i, j) }
			b := block{self: newAttention(layer(0), "SelfAttention")}
			if name == "decoder" {
				b.cross, b.feedForward = newAttention(layer(1), "EncDecAttention"), newFeedForward(layer(2))
			} else {
				b.feedForward = newFeedForward(layer(1))
			}
			s.blocks = append(s.blocks, b)
		}
		return s
	}

	// Small embeddings let a model from scratch learn its words in a few hundred steps.
	m.embedding = add(Parameter{Names: []string{embeddingName}, shape: []int{m.Vocabulary, width}, spread: 0.02})
	m.head = m.embedding
	m.encoder = newStack("encoder", m.Layers)
	if m.DecoderLayers > 0 {
		m.decoder = newStack("decoder", m.DecoderLayers)
		if !m.Tied {
			fan := width
			if m.ScaleOutput {
				fan = 1
			}
			m.head = add(Parameter{Names: []string{headName}, shape: []int{m.Vocabulary, width}, spread: 1 / math.Sqrt(float64(fan))})
		}
	}
	return m
}

// fill gives each parameter its values, which are asked for by checkpoint name.
func (m *Model) fill(values func(p *Parameter, name string) (*tensor.Tensor, error)) error {
	for _, p := range m.Parameters {
		err := tensor.Run(func() error {
			var parts []*tensor.Tensor
			for _, name := range p.Names {
				part, err := values(p, name)
				if err != nil {
					return err
				}
				parts = append(parts, part.To(tensor.Float32))
			}
			m.set(p, tensor.Concat(parts...))
			return nil
		})
		if err != nil {
			m.Close()
			return err
		}
	}
	return nil
}

func (m *Model) set(p *Parameter, values *tensor.Tensor) {
	p.silent = p.matrix && !m.learns(p) && values.Abs().Total().Floats()[0] == 0
	switch {
	case m.learns(p):
		values = values.Trainable()
	case p.matrix && !m.Trainable: // no gradient passes through a packed one
		values = values.Pack(m.Precision)
	}
	if p.Tensor != nil {
		m.store.Drop(p.Tensor)
	}
	p.Tensor = m.store.Keep(values)
}

func (m *Model) learns(p *Parameter) bool {
	return m.Trainable && (!m.EmbeddingsOnly || p.IsEmbedding())
}

// Learning lists the parameters that gather gradients, in order.
func (m *Model) Learning() []*Parameter {
	return slices.DeleteFunc(slices.Clone(m.Parameters), func(p *Parameter) bool { return !m.learns(p) })
}

// Tensors lists those of some parameters.
func Tensors(parameters []*Parameter) []*tensor.Tensor {
	tensors := make([]*tensor.Tensor, len(parameters))
	for i, p := range parameters {
		tensors[i] = p.Tensor
	}
	return tensors
}

// Size is the number of weights.
func (c Config) Size() int {
	size := 0
	for _, p := range layOut(c, Options{}).Parameters {
		size += len(p.Names) * p.elements()
	}
	return size
}

func (p *Parameter) elements() int {
	if len(p.shape) == 1 {
		return p.shape[0]
	}
	return p.shape[0] * p.shape[1]
}
