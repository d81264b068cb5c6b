package corpus

import (
	"errors"
	"slices"

	"ddro/eval"
)

// ErrWhichSplit means that a run's query ids could be those of several splits.
var ErrWhichSplit = errors.New("this collection's query ids start again in each split, and the rankings do not show which they are for: say so with --split")

// RankedSplit says which split some rankings are for, where an id of theirs means one query in one split
// and another in another. Otherwise it gives "". It goes by how often the top ten hold a relevant document,
// and unless one split has twice the share of any other, it gives the likeliest with ErrWhichSplit.
func (c *Corpus) RankedSplit(rankings eval.Run) (string, error) {
	names, reused := []string{Dev, Test, Train}, c.reusedIDs()
	shares, ambiguous := make([]float64, len(names)), false
	for i, name := range names {
		ranked, answered := 0.0, 0.0
		for _, query := range c.Split(name) {
			hits := rankings[query.ID]
			if !reused[query.ID] || len(hits) == 0 {
				continue
			}
			ambiguous = true
			ranked++
			if c.answers(hits[:min(len(hits), 10)], query) {
				answered++
			}
		}
		shares[i] = answered / max(1, ranked)
	}
	if !ambiguous {
		return "", nil
	}
	likeliest := names[slices.Index(shares, slices.Max(shares))]
	slices.Sort(shares)
	if best, second := shares[2], shares[1]; best == 0 || best < 2*second {
		return likeliest, ErrWhichSplit
	}
	return likeliest, nil
}

func (c *Corpus) reusedIDs() map[string]bool {
	texts, reused := map[string]string{}, map[string]bool{}
	for _, query := range c.Judged("") {
		if text, seen := texts[query.ID]; seen && text != query.Text {
			reused[query.ID] = true
		}
		texts[query.ID] = query.Text
	}
	return reused
}

func (c *Corpus) answers(hits []eval.Hit, query Query) bool {
	return slices.ContainsFunc(hits, func(hit eval.Hit) bool {
		doc, known := c.Index(hit.Doc)
		return known && query.Grade(doc) >= 1
	})
}

// Judged gives a split's queries, or for "" those of dev, test and train. A split that was drawn from
// train shares its ids, so to name one of the two is to name both.
func (c *Corpus) Judged(split string) (queries []Query) {
	ofTrain := func(name string) bool { return name == Train || c.splits[name].Origin == drawnFromTrain }
	for _, name := range []string{Dev, Test, Train} {
		if split == "" || split == name || ofTrain(split) && ofTrain(name) {
			queries = append(queries, c.Split(name)...)
		}
	}
	return queries
}
