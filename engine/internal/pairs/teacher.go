package pairs

import (
	"math/rand/v2"

	"ddro/docid"
	"ddro/engine/analysis"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/eval"
)

// TeacherQueries samples pseudo-queries from each document's words, for a teacher to grade. Each is judged to ask for its document,
// and none has a wording of dev or test. An id is a hash of the text, so a run file can grade no other query.
func TeacherQueries(c *corpus.Corpus, perDocument int, random *rand.Rand) []corpus.Query {
	var queries []corpus.Query
	heldOut, seen := c.HeldOut(), map[string]bool{}
	for doc := range c.Len() {
		document := c.Document(doc)
		words := analysis.Fields(document.Title + " " + document.Text)
		for i := 0; i < perDocument && len(words) > 0; i++ {
			text := analysis.Join(corpus.SampleSpan(words, random))
			id := "fresh-" + cache.Key(text)
			if !seen[id] && !heldOut.Has(text) {
				queries = append(queries, corpus.Query{ID: id, Text: text, Judgments: []corpus.Judgment{{Doc: doc, Grade: 1}}})
			}
			seen[id] = true
		}
	}
	return queries
}

// FromTeacher grades the top of a teacher's ranking, which is best first, by rank: 3 for the first, 2 for
// the second, 1 for the next two and 0 for the rest. Equal scores get equal grades. It reports false
// if the teacher prefers nothing.
func FromTeacher(number int, ranking []eval.Hit, c *corpus.Corpus, trie *docid.Trie, n int) (List, bool) {
	list, byRank, grade := List{Query: number}, []int{3, 2, 1, 1, 0}, 0
	for i, hit := range ranking {
		if i == 0 || hit.Score < ranking[i-1].Score {
			grade = byRank[min(i, len(byRank)-1)]
		}
		if doc, known := c.Index(hit.Doc); known && len(list.Docs) <= n {
			list.add(trie, doc, grade)
		}
	}
	return list, !list.flat()
}
