package scheme

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ddro/engine/analysis"
	"ddro/engine/sparse"
	"ddro/engine/terms"
)

// content is what the documents are about, as weighted terms.
type content struct {
	spellings []string      // by term
	weights   sparse.Matrix // [documents, terms]: BM25's
}

func readContent(from Material) content {
	lexicon, texts := analysis.NewLexicon(from.Stemmer), make([][]int32, from.Corpus.Len())
	progress := from.Report.Task("finding key terms", len(texts))
	for i := range texts {
		doc := from.Corpus.Document(i)
		texts[i] = lexicon.Add(doc.Title, doc.Text)
		progress(i)
	}
	counts := terms.Count(len(lexicon.Spellings), len(texts), func(doc int) []int32 { return texts[doc] }, nil)
	return content{spellings: lexicon.Spellings, weights: counts.Scores(0).Transpose()}
}

// keyTerms names each of some groups of documents by the n terms that most set it apart from the
// others. No two names are the same.
func (c content) keyTerms(groups [][]int, n int) []string {
	everyone := slices.Concat(groups...)
	overall, uses := c.totals(everyone), map[string]int{}
	names := make([]string, len(groups))
	for i, group := range groups {
		lead := c.totals(group)
		for term, inside := range lead {
			outside := overall[term] - inside
			lead[term] = inside/float64(len(group)) - outside/float64(max(1, len(everyone)-len(group)))
		}
		var words []string
		for _, term := range slices.SortedFunc(maps.Keys(lead), func(a, b int32) int { return cmp.Or(cmp.Compare(lead[b], lead[a]), cmp.Compare(a, b)) }) {
			if len(words) < n && telling(c.spellings[term]) {
				words = append(words, c.spellings[term])
			}
		}
		name := cmp.Or(strings.Join(words, " "), "untitled")
		uses[name]++
		if uses[name] > 1 {
			name += " #" + strconv.Itoa(uses[name])
		}
		names[i] = name
	}
	return names
}

func (c content) totals(docs []int) map[int32]float64 {
	totals := map[int32]float64{}
	for _, doc := range docs {
		terms, weights := c.weights.Row(doc)
		for i, term := range terms {
			totals[term] += float64(weights[i])
		}
	}
	return totals
}

// telling reports whether a word is fit to name something: it is no number, initial or hash, and has no
// mark that is cut off from its letter.
func telling(word string) bool {
	if analysis.IsCharacter(word) || strings.IndexFunc(word, unicode.IsMark) == 0 {
		return false
	}
	return len(word) > 2 && len(word) <= 40 && strings.ContainsFunc(word, unicode.IsLetter)
}

// singly puts each document in a group of its own.
func singly(docs []int) [][]int { return slices.Collect(slices.Chunk(docs, 1)) }
