package search

import (
	"context"
	"math"
	"slices"

	"ddro/docid"
)

// A beam is one query's beam search. It keeps, finishes and stops as Hugging Face's generate does.
//
// Where it is bounded, it also drops any prefix that cannot reach the top k. That changes no
// result: scores only fall, so such a prefix could only displace others lower still.
type beam struct {
	walk
	query   int
	running []hypothesis // best first
	floor   float64      // no prefix below this can reach the top k
}

func (s *scores) beamSearch(ctx context.Context, queries []int, options Options) ([]walk, error) {
	beams := make([]*beam, len(queries))
	for i, query := range queries {
		beams[i] = newBeam(query, math.Inf(-1), options)
	}
	if int(options.Beams) >= 2*options.K && s.bounded(options) && !s.scorer.Renormalised() {
		if err := s.estimateFloor(ctx, beams, options); err != nil {
			return nil, err
		}
	}
	if err := s.advance(ctx, beams, options); err != nil {
		return nil, err
	}
	walks := make([]walk, len(beams))
	for i, b := range beams {
		walks[i] = b.walk
	}
	return walks, nil
}

// bounded reports whether a beam ranks its prefixes by the best that each could score. A length penalty
// spoils that, unless a guided search ranks by it or all docids have one length.
func (s *scores) bounded(options Options) bool {
	return options.LengthPenalty == 0 || s.guided() || s.index.Trie.OneLength()
}

// kth is the kth finished docid's score, in the terms in which prefixes are ranked: without a guide, unpenalised.
func (b *beam) kth(s *scores, k int) float64 {
	switch {
	case len(b.finished) < k:
		return math.Inf(-1)
	case s.guided():
		return b.finished[k-1].score
	}
	return b.finished[k-1].total
}

func newBeam(query int, floor float64, options Options) *beam {
	return &beam{walk: walk{trace: newTrace(options)}, query: query, running: []hypothesis{{node: docid.Root}}, floor: floor}
}

// advance steps the beams together until all have ended.
func (s *scores) advance(ctx context.Context, beams []*beam, options Options) error {
	var visits []Visit
	var candidates []hypothesis
	for {
		visits = visits[:0]
		for _, b := range beams {
			for _, prefix := range b.running {
				visits = append(visits, Visit{b.query, prefix.node})
			}
		}
		if len(visits) == 0 {
			return nil
		}
		if err := s.fetch(ctx, visits); err != nil {
			return err
		}
		for _, b := range beams {
			candidates = candidates[:0]
			for _, prefix := range b.running {
				before := len(candidates)
				candidates = s.expand(candidates, b.query, prefix, weighed(options), options.LengthPenalty)
				b.trace.hide(prefix.branch, s.index.children(prefix.node)-len(candidates[before:]))
			}
			if len(candidates) > 0 {
				b.step(s, candidates, options)
			}
		}
	}
}

// weighed is how many candidates a step looks at: enough to fill the beam if a beam's worth finish.
func weighed(options Options) int { return 2 * int(options.Beams) }

// step chooses among the running prefixes' children. A whole docid finishes if it is among the best
// `width` candidates; the best `width` of the unfinished ones run on.
func (b *beam) step(s *scores, candidates []hypothesis, options Options) {
	index := s.index
	width, length := int(options.Beams), index.Trie.Depth(candidates[0].node)
	candidates = b.trace.hideBeyond(candidates, weighed(options))
	b.running = b.running[:0]
	cut := Cut{Finish: math.Inf(-1), Keep: math.Inf(-1)}
	if len(candidates) >= width {
		cut.Finish = candidates[width-1].score
	}
	for place, h := range candidates {
		whole := index.children(h.node) == 0
		switch {
		case whole && place >= width:
			b.trace.record(h, length, Pruned, cut.Finish-h.score)
		case !whole && len(b.running) == width:
			b.trace.record(h, length, Pruned, cut.Keep-h.score)
		case h.score < b.floor && !whole:
			b.trace.record(h, length, Bounded, b.floor-h.score)
		case whole:
			h.branch = b.trace.record(h, length, Finished, 0)
			h.score = index.ceiling(h.node, h.total, h.guide, options.LengthPenalty)
			b.finished = append(b.finished, h)
		default:
			h.branch = b.trace.record(h, length, Kept, 0)
			b.running = append(b.running, h)
			if len(b.running) == width {
				cut.Keep = h.score
			}
		}
	}
	b.trace.cut(cut)
	slices.SortFunc(b.finished, byScore)
	b.finished = b.finished[:min(width, len(b.finished))]
	if s.bounded(options) {
		b.bound(s, options)
	} else {
		b.stopEarly(length, options)
	}
}

// stopEarly is generate's rule under a length penalty. It is a heuristic, since a longer docid might yet score higher.
func (b *beam) stopEarly(length int, options Options) {
	width := int(options.Beams)
	if len(b.finished) < width || len(b.running) == 0 {
		return
	}
	worst := b.finished[width-1].score
	if penalise(b.running[0].total, length, options.LengthPenalty) <= worst {
		for _, h := range b.running {
			b.trace.bound(h.branch, worst-penalise(h.total, length, options.LengthPenalty))
		}
		b.running = nil
	}
}

// bound ends the prefixes that can no longer matter.
func (b *beam) bound(s *scores, options Options) {
	b.floor = max(b.floor, b.kth(s, min(options.K, int(options.Beams))))
	for n := len(b.running); n > 0 && b.running[n-1].score < b.floor; n-- {
		b.trace.bound(b.running[n-1].branch, b.floor-b.running[n-1].score)
		b.running = b.running[:n-1]
	}
}
