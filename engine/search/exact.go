package search

import (
	"container/heap"
	"context"
	"math"

	"ddro/docid"
)

// Exact search expands this many prefixes for each model call.
const exactBatch = 32

// A frontier holds prefixes by the best score that any docid beneath them could have.
type frontier []hypothesis

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return byScore(f[i], f[j]) < 0 }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(h any)        { *f = append(*f, h.(hypothesis)) }
func (f *frontier) Pop() any {
	h := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return h
}

func (s *scores) exactSearch(ctx context.Context, queries []int, options Options) ([]walk, error) {
	walks := make([]walk, len(queries))
	for i, query := range queries {
		var err error
		walks[i], err = s.bestFirst(ctx, query, options)
		if err != nil {
			return nil, err
		}
	}
	return walks, nil
}

// bestFirst finds the true top k. A prefix's log-probability bounds that of every docid beneath it,
// and under a length penalty the longest of them has most to gain. So a whole docid that reaches
// the head of the frontier is better than all that are left.
func (s *scores) bestFirst(ctx context.Context, query int, options Options) (walk, error) {
	trie := s.index.Trie
	w := walk{trace: newTrace(options)}
	open := frontier{{node: docid.Root}}
	settled := func() bool {
		return len(open) == 0 || len(w.finished) >= options.K && open[0].score < w.finished[options.K-1].score
	}
	for expanded := 0; !settled(); {
		if s.index.children(open[0].node) == 0 {
			h := heap.Pop(&open).(hypothesis)
			h.branch = w.trace.record(h, trie.Depth(h.node), Finished, 0)
			w.finished = append(w.finished, h)
			continue
		}
		var prefixes []hypothesis
		var visits []Visit
		for len(prefixes) < exactBatch && !settled() && s.index.children(open[0].node) > 0 {
			h := heap.Pop(&open).(hypothesis)
			prefixes, visits = append(prefixes, h), append(visits, Visit{query, h.node})
			if s.of(Visit{query, h.node}) != nil && len(prefixes) == 1 {
				break // no model call to share
			}
		}
		if err := s.fetch(ctx, visits); err != nil {
			return walk{}, err
		}
		for _, prefix := range prefixes {
			if prefix.node != docid.Root {
				prefix.branch = w.trace.record(prefix, trie.Depth(prefix.node), Kept, 0)
			}
			for _, h := range s.expand(nil, query, prefix, math.MaxInt, options.LengthPenalty) {
				h.score = s.index.ceiling(h.node, h.total, h.guide, options.LengthPenalty)
				heap.Push(&open, h)
			}
		}
		expanded += len(prefixes)
		if options.Progress != nil {
			options.Progress(expanded)
		}
	}
	if w.trace != nil {
		for _, h := range w.trace.hideBeyond(open, 2*options.K) {
			w.trace.record(h, trie.Depth(h.node), Bounded, w.finished[options.K-1].score-h.score)
		}
	}
	return w, nil
}
