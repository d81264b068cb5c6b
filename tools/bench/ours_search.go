package main

import (
	"context"
	"slices"
	"time"

	"ddro/engine/config"
	"ddro/engine/search"
)

const (
	topK = 10
	// Costs are counted on this many queries: a batch of an evaluation, or a few asked one by one.
	countedBatch, countedAlone = 64, 5
)

// search times the queries one by one until the budget is spent, or all of them as one evaluation.
func (s side) search() (r result, err error) {
	ctx, options := context.Background(), search.Options{Beams: config.Beams(s.Beams), K: topK}
	index := &search.Index{Table: s.table, Trie: s.policy.Trie, Title: s.table.Doc, Piece: func(int32) string { return "" }}
	size, counted := 1, s.Queries[:min(countedAlone, len(s.Queries))]
	if s.Work == workEvaluate {
		size, counted = len(s.Queries), s.Queries[:min(countedBatch, len(s.Queries))]
	}
	for queries := range slices.Chunk(counted, size) { // this is the warm-up too
		scorer := &countingScorer{Scorer: s.policy.Scorer(queries), counter: newCounter(s.policy, queries)}
		_, err := search.Search(ctx, index, scorer, len(queries), options)
		scorer.Close()
		if err != nil {
			return r, err
		}
		r.Cost = r.Cost.plus(scorer.counter.cost, 1/float64(len(counted)))
	}

	err = s.profiled(func() error {
		began := time.Now()
		for queries := range slices.Chunk(s.Queries, size) {
			if len(r.Rankings) >= s.Least && time.Since(began).Seconds() >= s.Budget {
				break
			}
			start := time.Now()
			answers, err := s.policy.Search(ctx, index, queries, options, nil)
			if err != nil {
				return err
			}
			r.Seconds = append(r.Seconds, time.Since(start).Seconds()/float64(len(queries)))
			for _, answer := range answers {
				var docs []int
				for _, found := range answer.Results {
					docs = append(docs, found.Index)
				}
				r.Rankings = append(r.Rankings, docs)
			}
		}
		return nil
	})
	return r, err
}
