package coverage

import (
	"cmp"
	"math"
	"slices"

	"ddro/engine/corpus"
)

const (
	// falseAlarms is the share of answerable queries that may seem unanswered, and heldAlarms the part of it
	// that goes to Match.Held.
	falseAlarms, heldAlarms = 0.045, 0.005
	// sampled is the most queries that thresholds are fitted to.
	sampled = 2000
)

// Thresholds are the least of each measure of a Match at which a query seems answered.
type Thresholds struct{ Surplus, Held float64 }

// Unanswered reports whether nothing seems to answer the query. It is always so if no content word of it is known.
func (m Match) Unanswered(t Thresholds) bool {
	return math.IsInf(m.Held, -1) || m.Surplus < t.Surplus || m.Held < t.Held
}

// Thresholds are fitted to real queries that the index has not read, so that fewer than falseAlarms of them
// fall below. Where the queries are too few, they are at their usual values.
func (x *Index) Thresholds(heldOut []corpus.Query) Thresholds {
	var matches []Match
	stride := 1 + len(heldOut)/(sampled+1)
	for i := 0; i < len(heldOut); i += stride {
		if len(heldOut[i].Best()) > 0 {
			matches = append(matches, x.Match(heldOut[i].Text))
		}
	}
	rare := x.rare()
	t := Thresholds{Surplus: -rare / 4, Held: rare / 2}
	// Judged queries that copy their documents must not set a bar that no typed one meets.
	strictest := Thresholds{Surplus: rare / 4, Held: rare}

	// A new query falls below the nth lowest of m with a chance of n / (m + 1).
	alarms, forHeld := int(falseAlarms*float64(len(matches)+1)), int(heldAlarms*float64(len(matches)+1))
	// Queries with no known word get the notice at any threshold, and say nothing of where it belongs.
	all := len(matches)
	matches = slices.DeleteFunc(matches, func(m Match) bool { return math.IsInf(m.Held, -1) })
	alarms -= all - len(matches)
	if alarms <= 0 {
		return t
	}
	forHeld = min(forHeld, alarms)
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Compare(a.Held, b.Held) })
	if forHeld == 0 {
		t.Held = min(matches[0].Held, t.Held)
	} else {
		t.Held = min(matches[forHeld-1].Held, strictest.Held)
	}
	rest := slices.DeleteFunc(slices.Clone(matches), func(m Match) bool { return m.Held < t.Held })
	slices.SortFunc(rest, func(a, b Match) int { return cmp.Compare(a.Surplus, b.Surplus) })
	last := alarms - (len(matches) - len(rest)) - 1

	// The lowest of a few queries lie far apart, so the threshold is halfway between the two that bound it.
	high := min(rest[last].Surplus, strictest.Surplus)
	low := t.Surplus
	if last > 0 {
		low = max(low, rest[last-1].Surplus)
	}
	t.Surplus = (min(low, high) + high) / 2
	return t
}
