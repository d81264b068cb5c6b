package diagnosis

import (
	"errors"
	"fmt"
	"strings"
)

// longestQuery is in bytes, as for a search.
const longestQuery = 1 << 16

// Feedback says that a document is a query's answer (Doc), that one is wrong (Over), or that one belongs
// above another (both).
type Feedback struct {
	Query string `json:"query"`
	Doc   string `json:"doc,omitempty"`
	Over  string `json:"over,omitempty"`
	// Displaced stood first when Doc was called the answer. It is its negative in a triple.
	Displaced string `json:"displaced,omitempty"`
	// Documents is the fingerprint of those that the ids belong to. Without it they are taken for today's.
	Documents string `json:"-"`
	// Removed is Doc or Over, if that document has left the collection.
	Removed string `json:"-"`
}

// IsAnswer reports whether it says that Doc belongs first.
func (f Feedback) IsAnswer() bool { return f.Over == "" }

// IsWrong reports whether it says that Over does not belong among the results.
func (f Feedback) IsWrong() bool { return f.Doc == "" }

// Claim reads like "titan is the answer".
func (f Feedback) Claim() string {
	switch {
	case f.IsAnswer():
		return f.Doc + " is the answer"
	case f.IsWrong():
		return f.Over + " is wrong"
	}
	return f.Doc + " above " + f.Over
}

// Check refuses feedback that says nothing.
func (f Feedback) Check() error {
	switch {
	case strings.TrimSpace(f.Query) == "":
		return errors.New("the query is empty")
	case len(f.Query) > longestQuery:
		return fmt.Errorf("the query has %d bytes, and the limit is %d", len(f.Query), longestQuery)
	case f.Doc == "" && f.Over == "":
		return errors.New("no document is named")
	case f.Doc == f.Over:
		return fmt.Errorf("%q cannot stand above itself", f.Doc)
	}
	return nil
}

// A Lesson is what became of one piece of feedback.
type Lesson struct {
	Feedback
	// The rank of Doc, or else of Over, under each run. It is 0 outside the top ten.
	Before int  `json:"rank_before"`
	After  int  `json:"rank"`
	Met    bool `json:"met"`
	// Skipped says why it could not be taught, as when its document has been removed.
	Skipped string `json:"skipped,omitempty"`
}
