package policy

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"ddro/engine/config"
	"ddro/engine/search"
	"ddro/engine/tensor"
)

const (
	// Logits are made for this many rows at a time, which bounds their memory.
	logitRows = 256
	// A batch of queries holds about this many beams.
	batchBeams = 640
)

// ErrNotFinite means that the model's weights have diverged.
var ErrNotFinite = errors.New("the model's scores are not numbers")

// Scorer is a policy that has read a batch of queries. Its methods are called outside any tensor scope.
type Scorer struct {
	policy   Policy
	inputs   [][]int32
	store    tensor.Store
	prefixes *decodedPrefixes
}

// Scorer begins a search. It must be closed.
func (p Policy) Scorer(inputs [][]int32) *Scorer { return &Scorer{policy: p, inputs: inputs} }

// Close frees the key-value cache.
func (s *Scorer) Close() { s.store.Close() }

// Renormalised is as the policy's.
func (s *Scorer) Renormalised() bool { return s.policy.Renormalised }

// Children takes one pass through the decoder, and one read back to the host.
func (s *Scorer) Children(visits []search.Visit) ([][]float32, error) {
	p := s.policy
	var flat []float32
	err := tensor.Run(func() error {
		if s.prefixes == nil {
			s.prefixes = p.newPrefixes(p.Model.Encode(s.inputs), &s.store)
		}
		states := s.prefixes.states(visits)
		var parts []*tensor.Tensor
		for start := 0; start < len(visits); start += logitRows {
			chunk := visits[start:min(start+logitRows, len(visits))]
			parts = append(parts, tensor.Scoped(func() *tensor.Tensor { return p.readAll(states.Narrow(0, start, len(chunk)), chunk) }))
		}
		flat = tensor.Concat(parts...).Floats()
		return nil
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(flat, func(v float32) bool { return math.IsNaN(float64(v)) }) {
		return nil, ErrNotFinite
	}
	logProbs := make([][]float32, len(visits))
	for i, visit := range visits {
		first, end := p.Trie.Children(visit.Node)
		logProbs[i], flat = flat[:end-first:end-first], flat[end-first:]
	}
	return logProbs, nil
}

// QueriesAtOnce is the size of a batch of searches.
func QueriesAtOnce(options search.Options) int {
	if options.Beams == config.Exact {
		return 1
	}
	return max(1, batchBeams/int(options.Beams))
}

// Search answers any number of queries, in batches. progress, which may be nil, is told how many are done.
func (p Policy) Search(ctx context.Context, index *search.Index, inputs [][]int32, options search.Options, progress func(done int)) ([]search.Answer, error) {
	var answers []search.Answer
	for batch := range slices.Chunk(inputs, QueriesAtOnce(options)) {
		scorer := p.Scorer(batch)
		found, err := search.Search(ctx, index, scorer, len(batch), options)
		scorer.Close()
		if err != nil {
			return nil, err
		}
		answers = append(answers, found...)
		if progress != nil {
			progress(len(answers))
		}
	}
	return answers, nil
}

// Sample draws n documents for each input, without replacement and in proportion to their probabilities.
func (p Policy) Sample(ctx context.Context, index *search.Index, inputs [][]int32, n int, random *rand.Rand) (docs [][]int, err error) {
	for batch := range slices.Chunk(inputs, logitRows) {
		scorer := p.Scorer(batch)
		drawn, err := search.Sample(ctx, index, scorer, len(batch), n, random)
		scorer.Close()
		if err != nil {
			return nil, err
		}
		docs = append(docs, drawn...)
	}
	return docs, nil
}
