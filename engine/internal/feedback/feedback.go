// Package feedback keeps what users have said of a model's answers, in a plain file.
package feedback

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ddro/engine/corpus"
)

// longestQuery is in bytes, as for a search.
const longestQuery = 1 << 16

// An Entry says that a document is a query's answer (Doc), that one is wrong (Over), or that one belongs
// above another (both).
type Entry struct {
	Query string `json:"query"`
	Doc   string `json:"doc,omitempty"`
	Over  string `json:"over,omitempty"`
	// Displaced stood first when Doc was called the answer. It is that entry's negative in a triple.
	Displaced string `json:"displaced,omitempty"`
	// Documents is the fingerprint of those that the ids belong to. Without it they are taken for today's.
	Documents string `json:"-"`
	// Removed is set by Follow, to Doc or Over.
	Removed string `json:"-"`
}

// IsAnswer reports whether the entry says that Doc belongs first.
func (e Entry) IsAnswer() bool { return e.Over == "" }

// IsWrong reports whether the entry says that Over does not belong among the results.
func (e Entry) IsWrong() bool { return e.Doc == "" }

// Claim reads like "titan is the answer".
func (e Entry) Claim() string {
	switch {
	case e.IsAnswer():
		return e.Doc + " is the answer"
	case e.IsWrong():
		return e.Over + " is wrong"
	}
	return e.Doc + " above " + e.Over
}

// Check refuses an entry that says nothing.
func (e Entry) Check() error {
	switch {
	case strings.TrimSpace(e.Query) == "":
		return errors.New("the query is empty")
	case len(e.Query) > longestQuery:
		return fmt.Errorf("the query has %d bytes, and the limit is %d", len(e.Query), longestQuery)
	case e.Doc == "" && e.Over == "":
		return errors.New("no document is named")
	case e.Doc == e.Over:
		return fmt.Errorf("%q cannot stand above itself", e.Doc)
	}
	return nil
}

// overrules reports whether the entry repeats or contradicts an earlier one on the same query.
func (e Entry) overrules(earlier Entry) bool {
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
func InForce(entries []Entry) []bool {
	inForce, earlier := make([]bool, len(entries)), map[string][]int{}
	for i, e := range entries {
		key := wording(e.Query)
		for _, j := range earlier[key] {
			inForce[j] = inForce[j] && !e.overrules(entries[j])
		}
		inForce[i], earlier[key] = true, append(earlier[key], i)
	}
	return inForce
}

// On gives the entries whose query has this one's wording.
func On(entries []Entry, query string) []Entry {
	key := wording(query)
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return wording(e.Query) != key })
}

// Wordings gives those of the entries' queries.
func Wordings(entries []Entry) corpus.Wordings {
	queries := make([]corpus.Query, len(entries))
	for i, e := range entries {
		queries[i].Text = e.Query
	}
	return corpus.WordingsOf(queries)
}
