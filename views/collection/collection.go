// Package collection is a corpus as the panes see it: its documents, and its judged queries by id, text and document.
package collection

import (
	"slices"
	"strings"
	"sync"

	"ddro/engine/corpus"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/internal/table"
	"ddro/views"
)

// Load asks for the workspace's *Collection.
type Load struct{}

// Splits are the splits in the order in which a judged query is looked for.
var Splits = []string{corpus.Dev, corpus.Test, corpus.Train}

// Collection is a corpus with its judged queries at hand.
type Collection struct {
	*corpus.Corpus
	Queries map[string][]corpus.Query // by split

	byID, byText map[string]place
	byDoc        map[int][]place
	names        func() []string
}

// place is where a judged query stands: an index into Splits, and one into that split.
type place struct{ split, index int32 }

// New gathers a corpus's queries.
func New(documents *corpus.Corpus) *Collection {
	c := &Collection{documents, map[string][]corpus.Query{}, map[string]place{}, map[string]place{}, map[int][]place{}, nil}
	c.names = sync.OnceValue(func() []string {
		names := make([]string, c.Len())
		for i := range names {
			names[i] = strings.ToLower(c.ID(i) + "\n" + c.Title(i))
		}
		return names
	})
	for s, split := range slices.Backward(Splits) {
		c.Queries[split] = documents.Split(split)
		for i, q := range c.Queries[split] {
			at := place{int32(s), int32(i)}
			c.byID[q.ID], c.byText[wording(q.Text)] = at, at
			for _, judgment := range q.Judgments {
				if judgment.Grade > 0 {
					c.byDoc[judgment.Doc] = append(c.byDoc[judgment.Doc], at)
				}
			}
		}
	}
	return c
}

func wording(text string) string {
	return strings.ToLower(strings.TrimRight(strings.TrimSpace(text), "? "))
}

func (c *Collection) at(p place) Judged {
	return Judged{c.Queries[Splits[p.split]][p.index], Splits[p.split], int(p.index)}
}

// Asking lists the judged queries to which a document is relevant: first those that it answers, with
// their best grade, and in each group those of training first.
func (c *Collection) Asking(doc int) []Judged {
	var answered, related []Judged
	for _, p := range c.byDoc[doc] {
		if q := c.at(p); q.Grade(doc) == q.Top() {
			answered = append(answered, q)
		} else {
			related = append(related, q)
		}
	}
	return append(answered, related...)
}

// Answers counts, by split, the queries that a document answers.
func (c *Collection) Answers(doc int) map[string]int {
	counts := map[string]int{}
	for _, p := range c.byDoc[doc] {
		if q := c.at(p); q.Grade(doc) == q.Top() {
			counts[q.Split]++
		}
	}
	return counts
}

// LowerNames gives each document's id and title on two lines, in lower case, for filters to match.
func (c *Collection) LowerNames() []string { return c.names() }

// Name gives a document's title, or its id if it has none, safe to print.
func (c *Collection) Name(doc int) string {
	if title := c.Title(doc); strings.TrimSpace(title) != "" {
		return table.Plain(title)
	}
	return table.Plain(c.ID(doc))
}

// Judged is a query and its place. One that nobody has judged has only its Text.
type Judged struct {
	corpus.Query
	Split string
	Index int
}

// Judge finds a question among the judged queries: by its id, or else by its text, whatever its
// letter case and question mark.
func (c *Collection) Judge(q views.Question) Judged {
	if c == nil {
		return Judged{Query: corpus.Query{Text: q.Text}}
	}
	if p, ok := c.byID[q.ID]; ok && q.ID != "" && (q.Text == "" || q.Text == c.at(p).Text) {
		return c.at(p)
	}
	found := Judged{}
	if p, ok := c.byText[wording(q.Text)]; ok && wording(q.Text) != "" {
		found = c.at(p)
	}
	found.Text = q.Text
	return found
}

// Grades gives the relevant documents' grades.
func (j Judged) Grades() map[int]int {
	grades := map[int]int{}
	for _, judgment := range j.Judgments {
		if judgment.Grade > 0 {
			grades[judgment.Doc] = judgment.Grade
		}
	}
	return grades
}

// Top gives the query's best grade.
func (j Judged) Top() int {
	top := 0
	for _, judgment := range j.Judgments {
		top = max(top, judgment.Grade)
	}
	return top
}

// Blank reports whether there is nothing to search for.
func (j Judged) Blank() bool { return strings.TrimSpace(j.Text) == "" }

// Suggest picks up to n judged queries from all over the first split that has any.
func (c *Collection) Suggest(n int) []Judged {
	for _, split := range Splits {
		queries := c.Queries[split]
		picked := make([]Judged, min(n, len(queries)))
		for i := range picked {
			at := i * len(queries) / len(picked)
			picked[i] = Judged{queries[at], split, at}
		}
		if len(picked) > 0 {
			return picked
		}
	}
	return nil
}

// Results turns saved hits into results. A document that the corpus lacks has the index −1.
func (c *Collection) Results(hits []eval.Hit) []search.Result {
	results := make([]search.Result, len(hits))
	for i, hit := range hits {
		results[i] = search.Result{Rank: i + 1, Doc: hit.Doc, Score: hit.Score, Index: -1}
		if doc, ok := c.Index(hit.Doc); ok {
			results[i].Index, results[i].Title = doc, c.Title(doc)
		}
	}
	return results
}

// DocumentExports gives a document's text, its id and its docid, which may be empty.
func (c *Collection) DocumentExports(doc int, docid string) []views.Exportable {
	exports := []views.Exportable{views.TextExport("Document's text", c.Document(doc).Text), views.TextExport("Document's id", c.ID(doc))}
	if docid != "" {
		exports = append(exports, views.TextExport("Docid", docid))
	}
	return exports
}
