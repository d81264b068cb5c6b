package coverage

import (
	"slices"

	"ddro/engine/corpus"
)

const (
	// falseAlarms is the share of answerable queries that may fall below a threshold.
	falseAlarms = 0.03
	// sampled is the most queries that a threshold is fitted to.
	sampled = 2000
	// usualThreshold serves where there are too few real queries to fit one.
	usualThreshold = 0.25
	// strictestThreshold keeps judged queries that copy their documents from setting a bar that no typed one meets.
	strictestThreshold = 0.55
)

// Threshold gives the Share below which a query seems to have no answer. It is fitted to real queries that
// the index has not read, so that a new one like them falls below it with a chance of falseAlarms at most.
func (x *Index) Threshold(heldOut []corpus.Query) float64 {
	var shares []float64
	stride := 1 + len(heldOut)/(sampled+1)
	for i := 0; i < len(heldOut); i += stride {
		if len(heldOut[i].Best()) > 0 {
			shares = append(shares, x.Match(heldOut[i].Text).Share)
		}
	}
	slices.Sort(shares)
	place := int(falseAlarms * float64(len(shares)+1))
	if place == 0 {
		return usualThreshold
	}
	return min(shares[place-1], strictestThreshold)
}

// Unanswered reports whether nothing seems to answer the query. It is always so if no word of it is known.
func (m Match) Unanswered(threshold float64) bool { return m.Share == 0 || m.Share < threshold }
