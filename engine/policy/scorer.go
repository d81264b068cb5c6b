package policy

import (
	"errors"
	"math"
	"slices"

	"ddro/engine/search"
	"ddro/engine/tensor"
)

// Logits are made for this many rows at a time, which bounds their memory.
const cpuLogitRows, gpuLogitRows = 256, 2048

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
		logitRows := p.Model.Device.Batch(cpuLogitRows, gpuLogitRows)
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
