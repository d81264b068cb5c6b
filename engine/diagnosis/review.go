package diagnosis

import "strings"

// A Correction is a query with the words that the collection lacks replaced by some that it has.
type Correction struct {
	Query   string   `json:"query"`
	Changes []Change `json:"changes"` // none if Query is as it was typed
	// Doubtful means that nothing seems to answer the corrected query either. What was typed is then
	// more likely a real word on another subject than a slip.
	Doubtful bool `json:"-"`
}

// A Change is one word of a Correction.
type Change struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// NewWords lists what the changes put in, as in "jupiter, moons".
func (c Correction) NewWords() string {
	words := make([]string, len(c.Changes))
	for i, change := range c.Changes {
		words[i] = change.To
	}
	return strings.Join(words, ", ")
}

// Support says whether a collection seems to hold an answer to a query.
type Support struct {
	Unanswered bool
	Unknown    []string // words that no document or training query has
	Missing    []string // other words that the closest document lacks, the weightiest first
}

// Notice is empty unless nothing seems to answer.
func (s Support) Notice() string {
	if !s.Unanswered {
		return ""
	}
	notice := "Nothing in the corpus seems to answer this."
	switch {
	case len(s.Unknown) > 0:
		notice += " No document has " + quoted(s.Unknown) + "."
	case len(s.Missing) > 0:
		notice += " The closest document lacks " + quoted(s.Missing) + "."
	}
	return notice
}

// quoted names the first few words.
func quoted(words []string) string {
	const most = 3
	return "“" + strings.Join(words[:min(most, len(words))], "” or “") + "”"
}
