// Package explanation puts the parts of a search.Explanation into words: its verdict, and its docid's tokens.
package explanation

import (
	"ddro/engine/search"
	"ddro/views/theme"
)

// Causes are the verdicts on a document that was missed.
var Causes = []search.Verdict{search.LostToBeam, search.Outranked, search.BelowCut, search.LengthPenalty, search.SharedDocid, search.NoDocid}

// CauseNames name the verdicts in a word or two.
var CauseNames = map[search.Verdict]string{
	search.Found: "found", search.LostToBeam: "pruned", search.Outranked: "outranked",
	search.BelowCut: "below the cut", search.LengthPenalty: "length penalty", search.SharedDocid: "shared docid",
	search.NoDocid: "no docid yet",
}

// Cause paints a verdict's name: as a warning where the search is at fault, and worse where the model is.
func Cause(v search.Verdict) string {
	switch v {
	case search.Found:
		return theme.Good.Paint("✓ " + CauseNames[v])
	case search.Outranked, search.BelowCut:
		return theme.Bad.Paint("✗ " + CauseNames[v])
	default:
		return theme.Warn.Paint("✗ " + CauseNames[v])
	}
}
