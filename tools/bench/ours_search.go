package main

import (
	"context"
	"slices"
	"time"

	"ddro/engine/config"
	"ddro/engine/policy"
	"ddro/engine/search"
)

const topK = 10

// search goes round the queries, one by one until the budget is spent, or once in the batches of an evaluation.
func (s worker) search() (r result, err error) {
	options := search.Options{Beams: config.Beams(s.Beams), K: topK, LengthPenalty: s.Penalty}
	index := &search.Index{Table: s.table, Trie: s.policy.Trie, Title: s.table.Doc, Piece: func(int32) string { return "" }}
	size := 1
	if s.Work == workEvaluate {
		size, s.Budget = policy.QueriesAtOnce(s.policy.Model.Device, options), 0
	}
	batches := slices.Collect(slices.Chunk(s.Queries, size))
	ask := func(queries [][]int32) ([]search.Answer, *countingScorer, error) {
		scorer := &countingScorer{Scorer: s.policy.Scorer(queries)}
		defer scorer.Close()
		answers, err := search.Search(context.Background(), index, scorer, len(queries), options)
		return answers, scorer, err
	}
	if _, _, err := ask(batches[len(batches)-1]); err != nil { // to warm up
		return r, err
	}
	err = s.profiled(func() error {
		for turn, spent := 0, 0.0; turn < len(batches) || spent < s.Budget; turn++ {
			queries, start := batches[turn%len(batches)], time.Now()
			answers, scorer, err := ask(queries)
			seconds := time.Since(start).Seconds()
			if err != nil {
				return err
			}
			spent += seconds
			r.Seconds = append(r.Seconds, slices.Repeat([]float64{seconds / float64(len(queries))}, len(queries))...)
			if turn < len(batches) {
				r.Rankings = append(r.Rankings, rankings(answers)...)
				r.Cost = r.Cost.plus(scorer.cost(s.policy, queries), 1/float64(len(s.Queries)))
			}
		}
		return nil
	})
	return r, err
}

func rankings(answers []search.Answer) [][]hit {
	all := make([][]hit, len(answers))
	for i, answer := range answers {
		for _, found := range answer.Results {
			all[i] = append(all[i], hit{found.Index, found.Score})
		}
	}
	return all
}
