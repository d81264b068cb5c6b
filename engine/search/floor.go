package search

import (
	"context"
	"math"

	"ddro/engine/config"
)

// estimateFloor gives wide beams a floor before they start, so that most of their slots cost no model call.
//
// A beam of width k suggests the floor: its kth score. That is a guess, since the wide beam may
// lose a docid that the narrow one kept. So the wide beam is tried against it, and the floor stands
// only if k docids finish above it; all that the floor cut is then below the top k. The scores are
// remembered, so the search proper repeats none of this work.
func (s *scores) estimateFloor(ctx context.Context, beams []*beam, options Options) error {
	options.Trace = false
	narrow := options
	narrow.Beams = config.Beams(options.K)

	trials := make([]*beam, len(beams))
	for i, b := range beams {
		trials[i] = newBeam(b.query, math.Inf(-1), narrow)
	}
	if err := s.advance(ctx, trials, narrow); err != nil {
		return err
	}
	guesses := make([]float64, len(beams))
	for i, b := range beams {
		guesses[i] = trials[i].kth(s, options.K)
		trials[i] = newBeam(b.query, guesses[i], options)
	}
	if err := s.advance(ctx, trials, options); err != nil {
		return err
	}
	for i, b := range beams {
		if floor := trials[i].kth(s, options.K); floor >= guesses[i] {
			b.floor = floor
		}
	}
	return nil
}
