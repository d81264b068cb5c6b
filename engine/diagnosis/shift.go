package diagnosis

import (
	"cmp"
	"math"
	"slices"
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
