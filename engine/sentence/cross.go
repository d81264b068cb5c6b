package sentence

import (
	"context"
	"strings"

	"ddro/engine/bert"
	"ddro/engine/tensor"
	"ddro/engine/text"
)

// A CrossEncoder reads a query and a document together, and scores the pair. It is safe for concurrent use.
type CrossEncoder struct {
	pipeline
	bert   bertBackbone
	device tensor.Device
}

// LoadCrossEncoder reads the Hugging Face folder of a BERT with a classifier of one label.
func LoadCrossEncoder(dir string, options Options) (*CrossEncoder, error) {
	p, err := readPipeline(dir)
	if err != nil {
		return nil, err
	}
	b, err := openBERT(dir, options, bert.LoadCrossEncoder)
	if err != nil {
		return nil, err
	}
	p.Tokens, p.LowerCase = min(p.Tokens, b.model.Positions), p.LowerCase || options.LowerCase
	return &CrossEncoder{p, b, options.Device}, nil
}

// Close frees the weights.
func (c *CrossEncoder) Close() { c.bert.close() }

// Score gives the query's logit with each document.
func (c *CrossEncoder) Score(ctx context.Context, query string, documents []string) ([]float32, error) {
	input := func(i int) text.Input {
		if c.LowerCase {
			return c.bert.maker.Pair(strings.ToLower(query), strings.ToLower(documents[i]), c.Tokens)
		}
		return c.bert.maker.Pair(query, documents[i], c.Tokens)
	}
	return batched(ctx, c.device, len(documents), input, c.bert.model.Scores)
}
