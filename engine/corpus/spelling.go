package corpus

import (
	"iter"
	"maps"
	"strings"

	"ddro/eval"
)

// respell gives an id in qrels the letter case that it has in the queries or the corpus, if it is not
// there as written and only one id is like it. Some tools, the DDRO authors' among them, lower-case ids.
func (c *Corpus) respell(qrels eval.Qrels, texts queryTexts, split string) eval.Qrels {
	queries := speller{report: &c.summary.Report, ids: func(yield func(string) bool) {
		for _, known := range texts {
			maps.Keys(known)(yield)
		}
	}}
	documents := speller{report: &c.summary.Report, ids: func(yield func(string) bool) {
		for i := 0; i < c.Len() && yield(c.ID(i)); i++ {
		}
	}}
	respelt := make(eval.Qrels, len(qrels))
	for _, query := range sortedIDs(qrels) {
		grades := qrels[query]
		if texts.lookup(split, query) == "" {
			query = queries.spell(query)
		}
		if respelt[query] == nil {
			respelt[query] = make(map[string]int, len(grades))
		}
		for _, doc := range sortedIDs(grades) {
			grade := grades[doc]
			if _, found := c.Index(doc); !found {
				doc = documents.spell(doc)
			}
			if other, judged := respelt[query][doc]; !judged || grade > other {
				respelt[query][doc] = grade
			}
		}
	}
	return respelt
}

// A speller reads its ids, to the end, only if it is asked for one.
type speller struct {
	ids     iter.Seq[string]
	byLower map[string]string // "" where several ids are alike
	report  *Report
}

func (s *speller) spell(id string) string {
	if s.byLower == nil {
		s.byLower = map[string]string{}
		for known := range s.ids {
			lower := strings.ToLower(known)
			if other, met := s.byLower[lower]; met && other != known {
				known = ""
			}
			s.byLower[lower] = known
		}
	}
	known := s.byLower[strings.ToLower(id)]
	if known == "" || known == id {
		return id
	}
	s.report.RespeltIDs.add("%q as %q", id, known)
	return known
}
