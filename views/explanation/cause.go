// Package explanation puts the parts of a search.Explanation into words: its verdict, and its docid's tokens.
package explanation

import (
	"ddro/engine/search"
	"ddro/views/theme"
)

// verdictNames name the verdicts in a word or two.
var verdictNames = map[search.Verdict]string{
	search.Found: "found", search.LostToBeam: "pruned", search.Outranked: "outranked",
	search.BelowCut: "below the cut", search.LengthPenalty: "length penalty", search.SharedDocid: "shared docid",
	search.NoDocid: "no docid yet",
}

// Cause paints a verdict's name: as a warning where the search is at fault, and worse where the model is.
func Cause(v search.Verdict) string {
	switch v {
	case search.Found:
		return theme.Good.Paint("✓ " + verdictNames[v])
	case search.Outranked, search.BelowCut:
		return theme.Bad.Paint("✗ " + verdictNames[v])
	default:
		return theme.Warn.Paint("✗ " + verdictNames[v])
	}
}
