package evaluate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/internal/retriever"
	"ddro/engine/progress"
	"ddro/eval"
)

// A Shift is how some queries fare under one system and then under another.
type Shift struct {
	Queries int     `json:"queries"`
	Before  float64 `json:"MRR@10_before"`
	After   float64 `json:"MRR@10"`
	Better  []Move  `json:"better"` // the greatest first
	Worse   []Move  `json:"worse"`
}

// A Move is a change in the rank of a query's first relevant document. A rank of 0 is outside the top ten.
type Move struct {
	ID     string `json:"id"`
	Query  string `json:"query"`
	Before int    `json:"rank_before"`
	After  int    `json:"rank"`
}

func (m Move) gain() float64 { return reciprocal(m.After) - reciprocal(m.Before) }

func reciprocal(rank int) float64 {
	if rank == 0 {
		return 0
	}
	return 1 / float64(rank)
}

// Moves gives one for each query of a split that neither system has learnt, or for a sample of `most` of a larger one.
func (e Evaluator) Moves(ctx context.Context, before, after *retriever.Model, split string, most int, report progress.Reporter) ([]Move, error) {
	all := e.Corpus.Split(split)
	queries := Sample(all, most)
	learnt, err := e.Learnt(before.Run, after.Run)
	if err != nil || len(queries) == 0 {
		return nil, err
	}
	var rankings [2]eval.Run
	for i, m := range []*retriever.Model{before, after} {
		if len(queries) == len(all) {
			rankings[i], err = e.Rankings(ctx, m, split, retriever.TopK, report)
		} else {
			rankings[i], err = m.Retrieve(ctx, queries, retriever.TopK, report)
		}
		if err != nil {
			return nil, err
		}
	}
	var moves []Move
	for _, query := range queries {
		if !learnt.Wordings.Has(query.Text) {
			moves = append(moves, Move{query.ID, query.Text, e.firstRelevant(query, rankings[0]), e.firstRelevant(query, rankings[1])})
		}
	}
	return moves, nil
}

func (e Evaluator) firstRelevant(query corpus.Query, rankings eval.Run) int {
	return 1 + slices.IndexFunc(rankings[query.ID], func(hit eval.Hit) bool {
		doc, known := e.Corpus.Index(hit.Doc)
		return known && query.Grade(doc) > 0
	})
}

// Summarise gathers some moves.
func Summarise(moves []Move) Shift {
	s := Shift{Queries: len(moves), Better: []Move{}, Worse: []Move{}}
	for _, m := range moves {
		s.Before += reciprocal(m.Before) / float64(len(moves))
		s.After += reciprocal(m.After) / float64(len(moves))
		if m.gain() > 0 {
			s.Better = append(s.Better, m)
		} else if m.gain() < 0 {
			s.Worse = append(s.Worse, m)
		}
	}
	greatestFirst := func(a, b Move) int { return cmp.Compare(math.Abs(b.gain()), math.Abs(a.gain())) }
	slices.SortStableFunc(s.Better, greatestFirst)
	slices.SortStableFunc(s.Worse, greatestFirst)
	return s
}
