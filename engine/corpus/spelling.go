package corpus

import (
	"iter"
	"maps"
	"strings"

	"ddro/eval"
	"ddro/internal/tabular"
)

// respell gives an id in qrels the spelling that it has in the queries or the corpus, if it is not
// there as written and only one id is like it.
func (c *Corpus) respell(qrels eval.Qrels, texts map[string]string) eval.Qrels {
	queries := speller{report: &c.summary.Report, ids: maps.Keys(texts)}
	documents := speller{report: &c.summary.Report, ids: func(yield func(string) bool) {
		for i := 0; i < c.Len() && yield(c.ID(i)); i++ {
		}
	}}
	respelt := make(eval.Qrels, len(qrels))
	for _, query := range sortedIDs(qrels) {
		grades := qrels[query]
		if texts[query] == "" {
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

// A speller finds the known id that is like a given one. It indexes its ids when first asked.
type speller struct {
	ids     iter.Seq[string]
	byPlain map[string]string // "" where several ids are alike
	report  *Report
}

func (s *speller) spell(id string) string {
	if s.byPlain == nil {
		s.byPlain = map[string]string{}
		for known := range s.ids {
			plain := plainID(known)
			if _, met := s.byPlain[plain]; met {
				known = ""
			}
			s.byPlain[plain] = known
		}
	}
	known := s.byPlain[plainID(id)]
	if known == "" || known == id {
		return id
	}
	s.report.RespeltIDs.add("%q as %q", id, known)
	return known
}

// plainID undoes what tools do to ids: the DDRO authors' lower-cases them, pandas adds ".0" to a
// number, and TREC's and SMART's files pad one with zeros.
func plainID(id string) string {
	id = tabular.WholeNumber(id)
	if strings.Trim(id, "0123456789") == "" {
		return strings.TrimLeft(id, "0")
	}
	return strings.ToLower(id)
}
