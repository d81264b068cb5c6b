// Package sentence runs sentence-transformers' models: embedders, which turn a text into a vector,
// and cross-encoders, which score a query with a document. Its methods are called outside tensor.Run.
package sentence

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ddro/engine/tensor"
	"ddro/engine/text"
)

// A Role says what a text is, since some models put a prefix before each kind.
type Role int

// The roles.
const (
	Query Role = iota
	Document
)

// Options say where and how a model computes.
type Options struct {
	Device    tensor.Device
	Precision tensor.Type // of the matrix products
	LowerCase bool        // the texts, even if the folder does not ask for it
}

// A backbone is the transformer under an embedder.
type backbone interface {
	width() int
	// input makes an input of at most limit tokens.
	input(text string, limit int) text.Input
	// states is the last state of every token, as [tokens of all inputs, width].
	states(inputs []text.Input) *tensor.Tensor
	close()
}

// backbones are the architectures that can embed, by config.json's model_type.
var backbones = map[string]func(dir string, options Options) (backbone, error){
	"bert": loadBERT,
	"t5":   loadT5,
	"mt5":  loadT5,
}

// An Embedder turns texts into vectors. It is safe for concurrent use.
type Embedder struct {
	pipeline
	backbone backbone
	device   tensor.Device
	store    tensor.Store // the layers' weights
	width    int
}

// LoadEmbedder reads a Hugging Face folder. Its pooling, layers, length and prefixes are those that its files give.
func LoadEmbedder(dir string, options Options) (*Embedder, error) {
	var config struct {
		Type          string `json:"model_type"`
		Architectures []string
	}
	if err := readJSON(filepath.Join(dir, "config.json"), &config); err != nil {
		return nil, fmt.Errorf("%s is not a Hugging Face model folder: %w", dir, err)
	}
	load, known := backbones[cmp.Or(config.Type, "t5")]
	if !known {
		return nil, fmt.Errorf("%s is a %.40q model, and ddro embeds only with a BERT or a T5", dir, config.Type)
	}
	if slices.Contains(config.Architectures, "BertForSequenceClassification") {
		return nil, fmt.Errorf("%s is a classifier or a cross-encoder, and not a model that embeds texts", dir)
	}
	p, err := readPipeline(dir)
	if err != nil {
		return nil, err
	}
	p.LowerCase = p.LowerCase || options.LowerCase
	e := &Embedder{pipeline: p, device: options.Device}
	e.backbone, err = load(dir, options)
	if err != nil {
		return nil, err
	}
	e.width = e.backbone.width()
	for i := range e.layers {
		e.width, err = e.layers[i].load(&e.store, e.device, e.width)
		if err != nil {
			e.Close()
			return nil, err
		}
	}
	return e, nil
}

// Close frees the weights.
func (e *Embedder) Close() {
	e.backbone.close()
	e.store.Close()
}

// Width is that of a vector.
func (e *Embedder) Width() int { return e.width }

// Prefix is what the model puts before each text of a role.
func (e *Embedder) Prefix(role Role) string { return e.prefixes[role] }

// Encode gives the texts' vectors, end to end.
func (e *Embedder) Encode(ctx context.Context, role Role, texts []string) ([]float32, error) {
	input := func(i int) text.Input {
		prefixed := e.prefixes[role] + texts[i]
		if e.LowerCase {
			prefixed = strings.ToLower(prefixed)
		}
		return e.backbone.input(prefixed, e.Tokens)
	}
	return batched(ctx, e.device, len(texts), input, e.forward)
}

func (e *Embedder) forward(inputs []text.Input) *tensor.Tensor {
	x := e.pool(e.backbone.states(inputs).To(tensor.Float32), inputs)
	for _, l := range e.layers {
		x = l.forward(x)
	}
	return x
}

// pool takes the tokens' states to [inputs, width].
func (e *Embedder) pool(states *tensor.Tensor, inputs []text.Input) *tensor.Tensor {
	var firsts, owners []int64
	var shares []float32
	for i, input := range inputs {
		firsts, shares = append(firsts, int64(len(owners))), append(shares, 1/float32(len(input.IDs)))
		owners = append(owners, slices.Repeat([]int64{int64(i)}, len(input.IDs))...)
	}
	if e.firstToken {
		return states.Rows(e.device.Ints(firsts))
	}
	return states.SumInto(len(inputs), e.device.Ints(owners)).Mul(e.device.Floats(shares, len(inputs), 1))
}

func checkVocabulary(dir string, tokenizer *text.Tokenizer, rows int) error {
	if tokenizer.Size() > rows {
		return fmt.Errorf("%s: the tokenizer has %d tokens, and the model only %d: use the files of one checkpoint", dir, tokenizer.Size(), rows)
	}
	return nil
}
