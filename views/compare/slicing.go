package compare

import (
	"fmt"
	"slices"
	"strings"

	"ddro/engine/diagnosis"
	"ddro/internal/labels"
	"ddro/internal/table"
)

// A slice is some of the queries.
type slice struct {
	name         string
	outcomes     []outcome
	means        [2]float64
	wins, losses int

	// Where the slice is a cause: which, and each side's misses that have it.
	cause  diagnosis.Description
	misses [2]int
}

func newSlice(name string, all []outcome, holds func(outcome) bool) slice {
	s := slice{name: name}
	for _, o := range all {
		if !holds(o) {
			continue
		}
		s.outcomes = append(s.outcomes, o)
		if o.gain() > 0 {
			s.wins++
		} else if o.gain() < 0 {
			s.losses++
		}
		for side := range o.values {
			s.means[side] += (o.values[side] - s.means[side]) / float64(len(s.outcomes))
		}
	}
	return s
}

// slicesOf cuts the queries in every way that needs no model. The first slice is all of them.
func slicesOf(outcomes []outcome, scores Scores) []slice {
	seen := func(o outcome) bool { return scores.Seen[o.ID] }
	return slices.Concat([]slice{
		newSlice("all", outcomes, func(outcome) bool { return true }),
		newSlice("seen", outcomes, seen),
		newSlice("unseen", outcomes, func(o outcome) bool { return !seen(o) }),
	}, byLabel(outcomes, scores.Labels), byLength(outcomes))
}

// byLabel gives a slice for each of the user's labels. The # keeps its name apart from those of other slices.
func byLabel(outcomes []outcome, all []labels.Label) []slice {
	labelled := make([]slice, len(all))
	for i, label := range all {
		labelled[i] = newSlice("#"+table.Plain(label.Name), outcomes, func(o outcome) bool { return label.Queries[o.ID] })
	}
	return labelled
}

// byLength cuts the queries into thirds by their number of words. Queries of one length stay
// together, so there may be two slices, or none if the lengths hardly differ.
func byLength(outcomes []outcome) []slice {
	words := func(o outcome) int { return len(strings.Fields(o.Text)) }
	lengths := make([]int, len(outcomes))
	for i, o := range outcomes {
		lengths[i] = words(o)
	}
	slices.Sort(lengths)
	var thirds []slice
	start := 0 // in lengths, of the next slice
	for third := 1; third <= 3; third++ {
		end := len(lengths) * third / 3
		if end <= start {
			continue
		}
		least, most := lengths[start], lengths[end-1]
		thirds = append(thirds, newSlice(lengthName(least, most), outcomes, func(o outcome) bool { return words(o) >= least && words(o) <= most }))
		start, _ = slices.BinarySearch(lengths, most+1)
	}
	if len(thirds) == 1 {
		return nil
	}
	return thirds
}

func lengthName(least, most int) string {
	switch {
	case least != most:
		return fmt.Sprintf("%d–%d words", least, most)
	case least == 1:
		return "1 word"
	}
	return fmt.Sprintf("%d words", least)
}
