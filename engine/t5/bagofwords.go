package t5

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"ddro/engine/tensor"
)

// A Bag is a linear model: an output token's logit is the sum, over the input's tokens, of the dot
// products of their vectors with its own. A vector has BagLength values, or is nil for none.
type Bag struct {
	Input, Output func(token int) []float32
	// The root mean square of the values of an input's vector and of an output's, for usual tokens.
	InputScale, OutputScale float64
}

// BagLength is what a model's width leaves for a Bag's vectors.
func (c Config) BagLength() int { return c.Width - 2 }

// A T5 holds a Bag like this. RMSNorm erases a vector's length, so a token's embedding has its direction,
// then the logarithm of its length, then a constant. Cross-attention's query reads the constant and its
// key the logarithm, so each word is attended to in proportion to its length, and values pass the
// direction on. EOS has nothing but the constant and draws as much attention as several words, so the
// decoder's state is nearly the words' sum, and not their mean. Every other layer starts silent.
const (
	leastLength = -5  // as a logarithm, beside a usual word's
	emptyLength = -3  // of a word without a vector
	constantRMS = 0.3 // the constant's part of an embedding, whose whole has a root mean square of 1
	eosWords    = 6   // the attention that EOS draws, in usual words
	usualWords  = 8   // the input for which the logits are the Bag's; those of a longer one are less
	headRMS     = 0.1
	// EOS and the decoder's tokens touch every query. Their embeddings are this much larger than a
	// word's, which RMSNorm hides, so that a step moves them this much less.
	steadiness  = 30
	readingGain = 100 * steadiness // of what cross-attention reads, over the decoder's own token
)

// NewBagOfWords makes a model that computes a Bag, and can learn to compute more. Its head must be untied.
func NewBagOfWords(config Config, options Options, bag Bag, seed uint64) (*Model, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	if config.Tied || config.Heads*config.HeadSize != config.Width || config.BagLength() < 2 {
		return nil, fmt.Errorf("a start from the content needs an untied head, and %d heads that fill the width of %d", config.Heads, config.Width)
	}
	m := layOut(config, options)
	w := wiring{Config: config, bag: bag, random: rand.New(rand.NewPCG(seed, 0))}
	return m, m.fill(func(p *Parameter, name string) (*tensor.Tensor, error) {
		values := make([]float32, p.elements())
		w.set(name, p.spread, values)
		return m.Device.Floats(values, p.shape...), nil
	})
}

// holdLengths keeps the gradient from the columns of some embeddings that are not their direction. A word
// that can grow does so wherever the start has memorised it, and its share of the fit's error grows too.
func (m *Model) holdLengths(embeddings *tensor.Tensor) *tensor.Tensor {
	isDirection := make([]float32, m.Width)
	setAll(isDirection[:m.BagLength()], func() float64 { return 1 })
	held := embeddings.Detach()
	return held.Add(embeddings.Sub(held).Mul(m.Device.Floats(isDirection)))
}

type wiring struct {
	Config
	bag    Bag
	random *rand.Rand
}

// set fills one of the checkpoint's tensors, which is all zeros.
func (w wiring) set(name string, spread float64, values []float32) {
	part, isReader := strings.CutPrefix(name, "decoder.block.0.layer.1.EncDecAttention.")
	switch {
	case name == embeddingName:
		for token := range w.Vocabulary {
			w.embed(token, values[token*w.Width:][:w.Width])
		}
	case name == headName:
		for token := range w.Vocabulary {
			for i, value := range w.bag.Output(token) {
				values[token*w.Width+i] = value * float32(headRMS/w.bag.OutputScale)
			}
		}
	case name == "decoder.final_layer_norm.weight":
		setAll(values[:w.BagLength()], w.outputGain)
	case spread == 0: // any other norm
		setAll(values, func() float64 { return 1 })
	case isReader:
		w.wireReader(part, spread, values)
	case !strings.HasSuffix(name, "o.weight"): // o and wo are what a layer adds to the residual stream by
		setAll(values, func() float64 { return spread * w.random.NormFloat64() })
	}
}

func setAll(values []float32, next func() float64) {
	for i := range values {
		values[i] = float32(next())
	}
}

// lengthGain divides the logarithm that an embedding stores, where the width leaves it little room.
func (w wiring) lengthGain() float64 { return max(1, -2*leastLength/math.Sqrt(float64(w.Width))) }

func (w wiring) embed(token int, row []float32) {
	const eos = 1
	width, direction := float64(w.Width), row[:w.BagLength()]
	copy(direction, w.bag.Input(token))
	logLength := min(max(math.Log(rootMeanSquare(direction)/w.bag.InputScale), leastLength), -leastLength)
	if token == eos {
		logLength = math.Log(eosWords)
	} else if rootMeanSquare(direction) == 0 {
		setAll(direction, w.random.NormFloat64)
		logLength = emptyLength
	}
	stored, constant := logLength/w.lengthGain(), constantRMS*math.Sqrt(width)
	scale := math.Sqrt((width-stored*stored-constant*constant)/float64(len(direction))) / rootMeanSquare(direction)
	if token == eos {
		scale, constant = 0, math.Sqrt(width-stored*stored)
	}
	size := 1.0
	if token == Start || token == eos || w.bag.Input(token) == nil {
		size = steadiness
	}
	for i := range direction {
		direction[i] *= float32(size * scale)
	}
	row[w.Width-2], row[w.Width-1] = float32(size*stored), float32(size*constant)
}

func rootMeanSquare(values []float32) float64 {
	sum := 0.0
	for _, value := range values {
		sum += float64(value) * float64(value)
	}
	return math.Sqrt(sum / float64(len(values)))
}

// wireReader sets a matrix of the first cross-attention. Each is [width, width].
func (w wiring) wireReader(part string, spread float64, values []float32) {
	lengthColumn, constantColumn := w.Width-2, w.Width-1
	for i := range w.Width {
		row, leadsHead := values[i*w.Width:][:w.Width], i%w.HeadSize == 0
		switch {
		case part == "q.weight" && leadsHead:
			row[constantColumn] = float32(1 / (constantRMS * math.Sqrt(float64(w.Width))))
		case part == "k.weight" && leadsHead:
			row[lengthColumn] = float32(w.lengthGain())
		case part == "k.weight": // nothing asks for these yet
			setAll(row, func() float64 { return spread * w.random.NormFloat64() })
		case part == "v.weight" && i != lengthColumn:
			row[i] = 1
		case part == "o.weight":
			row[i] = readingGain
		}
	}
}

// outputGain undoes every scaling between the Bag and the logits, for an input of usualWords.
func (w wiring) outputGain() float64 {
	directionRMS := math.Sqrt(1 - constantRMS*constantRMS)
	stateRMS := math.Hypot(directionRMS*math.Sqrt(usualWords), constantRMS*usualWords+eosWords)
	gain := stateRMS * w.bag.InputScale / directionRMS * w.bag.OutputScale / headRMS
	if w.ScaleOutput {
		gain *= math.Sqrt(float64(w.Width))
	}
	return gain
}
