package run

import "strings"

// LastSuffix follows a run's name or ID to mean its last checkpoint in place of its best: "ddro@last".
const LastSuffix = "@last"

// AtLast returns the run as one whose best checkpoint is its last, and whose ID ends in LastSuffix.
func (r *Run) AtLast() *Run {
	last := *r.Whole()
	last.ID += LastSuffix
	last.whole = r.Whole()
	return &last
}

// IsLast reports whether the run is from AtLast.
func (r *Run) IsLast() bool { return r.whole != nil }

// Whole undoes AtLast.
func (r *Run) Whole() *Run {
	if r.IsLast() {
		return r.whole
	}
	return r
}

// CutLast takes LastSuffix off a name, and reports whether it was there.
func CutLast(name string) (string, bool) { return strings.CutSuffix(name, LastSuffix) }

func (r *Run) chosenPointer() string {
	if r.IsLast() {
		return latestPointer
	}
	return bestPointer
}
