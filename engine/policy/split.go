package policy

import (
	"errors"

	"ddro/engine/search"
	"ddro/engine/tensor"
)

// A splitScorer is a Scorer for a search that cannot begin again when memory runs out, because it has
// drawn random numbers. From then on it keeps no cache, and reads a few queries' prefixes afresh each time.
type splitScorer struct {
	policy Policy
	inputs [][]int32
	whole  *Scorer // for all the inputs; nil once they have not fitted
}

func (s *splitScorer) Renormalised() bool { return s.policy.Renormalised }

func (s *splitScorer) close() {
	if s.whole != nil {
		s.whole.Close()
	}
}

func (s *splitScorer) Children(visits []search.Visit) ([][]float32, error) {
	if s.whole != nil {
		logProbs, err := s.whole.Children(visits)
		if !errors.Is(err, tensor.ErrOutOfMemory) {
			return logProbs, err
		}
		s.whole.Close()
		s.whole = nil
	}
	logProbs := make([][]float32, len(visits))
	err := tensor.InBatches(len(s.inputs), len(s.inputs)/2, func(from, to int) error {
		var own []search.Visit
		var places []int
		for place, visit := range visits {
			if from <= visit.Query && visit.Query < to {
				own, places = append(own, search.Visit{Query: visit.Query - from, Node: visit.Node}), append(places, place)
			}
		}
		if len(own) == 0 {
			return nil
		}
		scorer := s.policy.Scorer(s.inputs[from:to])
		defer scorer.Close()
		part, err := scorer.Children(own)
		for i := range part {
			logProbs[places[i]] = part[i]
		}
		return err
	})
	return logProbs, err
}
