// Package feedback keeps what users have said of a model's answers, in a plain file.
package feedback

import (
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
)

// overrules reports whether the entry repeats or contradicts an earlier one on the same query.
func overrules(e diagnosis.Feedback, earlier diagnosis.Feedback) bool {
	switch {
	case e.IsAnswer() && earlier.IsAnswer():
		return true
	case (e.Removed != "" || earlier.Removed != "") && e.Documents != earlier.Documents: // one id may mean two documents
		return false
	case e.IsAnswer():
		return earlier.Over == e.Doc
	case e.IsWrong():
		return earlier.Doc == e.Over || earlier.IsWrong() && earlier.Over == e.Over
	case earlier.IsAnswer():
		return earlier.Doc == e.Over
	case earlier.IsWrong():
		return earlier.Over == e.Doc
	}
	return earlier.Doc == e.Over && earlier.Over == e.Doc || earlier.Doc == e.Doc && earlier.Over == e.Over
}

// wording is the same for queries that differ only in case, spacing and punctuation.
func wording(query string) string {
	return string(corpus.WordingsOf([]corpus.Query{{Text: query}}).Bytes())
}

// InForce marks the entries that no later one overrules.
func InForce(entries []diagnosis.Feedback) []bool {
	inForce, earlier := make([]bool, len(entries)), map[string][]int{}
	for i, e := range entries {
		key := wording(e.Query)
		for _, j := range earlier[key] {
			inForce[j] = inForce[j] && !overrules(e, entries[j])
		}
		inForce[i], earlier[key] = true, append(earlier[key], i)
	}
	return inForce
}

// On gives the entries whose query has this one's wording.
func On(entries []diagnosis.Feedback, query string) []diagnosis.Feedback {
	key := wording(query)
	return slices.DeleteFunc(slices.Clone(entries), func(e diagnosis.Feedback) bool { return wording(e.Query) != key })
}

// Wordings gives those of the entries' queries.
func Wordings(entries []diagnosis.Feedback) corpus.Wordings {
	queries := make([]corpus.Query, len(entries))
	for i, e := range entries {
		queries[i].Text = e.Query
	}
	return corpus.WordingsOf(queries)
}
