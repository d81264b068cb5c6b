// Package terms is a lexical scorer that is fitted to a collection by counting. It is BM25, but for three things:
//
//   - A word's idf is multiplied by its necessity: how often a training query that has the word
//     finds it in its document. "When" and "what" are rare in documents, and say little.
//   - A document's training queries count as a second field of it, as in BM25F.
//   - Each pair of neighbouring words in the query scores where the document has it too.
package terms

import (
	"math"
	"slices"

	"ddro/engine/sparse"
)

const (
	k1, b = 1.2, 0.75
	// A word's necessity is pulled towards the mean of all words by this many imagined queries.
	pull = 3
)

// A Question is a training query's terms, and its relevant documents.
type Question struct{ Terms, Docs []int32 }

// Counts are what is known of each term and document.
type Counts struct {
	Text        sparse.Matrix // [terms, documents]: occurrences in the document
	Asked       []float32     // for each entry of Text: occurrences in the document's training queries
	Weights     []float32     // by term: idf times necessity
	TextLength  []float32     // by document
	AskedLength []float32
}

// Count reads each document once. Terms are numbered from 0 up to the vocabulary.
func Count(vocabulary, documents int, text func(doc int) []int32, questions []Question) *Counts {
	questionsOf := make([][]int, documents)
	for i, question := range questions {
		for _, doc := range question.Docs {
			questionsOf[doc] = append(questionsOf[doc], i)
		}
	}
	c := &Counts{TextLength: make([]float32, documents), AskedLength: make([]float32, documents)}
	inText, inQueries := sparse.NewBuilder(vocabulary), sparse.NewBuilder(vocabulary)
	for doc := range documents {
		for _, term := range text(doc) {
			inText.Add(term, 1)
			inQueries.Add(term, 0)
			c.TextLength[doc]++
		}
		for _, i := range questionsOf[doc] {
			for _, term := range questions[i].Terms {
				inText.Add(term, 0)
				inQueries.Add(term, 1)
				c.AskedLength[doc]++
			}
		}
		inText.EndRow(nil)
		inQueries.EndRow(nil)
	}
	c.Text, c.Asked = inText.Transpose(), inQueries.Transpose().Values
	c.Weights = c.necessity(questions)
	for term := range c.Weights {
		c.Weights[term] *= c.IDF(term)
	}
	return c
}

// IDF is BM25's, and so greatest for a term that no document has.
func (c *Counts) IDF(term int) float32 {
	_, counts := c.Text.Row(term)
	df := 0.0
	for _, count := range counts {
		if count > 0 {
			df++
		}
	}
	return float32(math.Log(1 + (float64(c.Text.Width)-df+0.5)/(df+0.5)))
}

// necessity is 1 for every term if there are no questions.
func (c *Counts) necessity(questions []Question) []float32 {
	asked, found := make([]float32, c.Text.Rows()), make([]float32, c.Text.Rows())
	allAsked, allFound := 1.0, 1.0
	for _, question := range questions {
		for _, term := range slices.Compact(slices.Sorted(slices.Values(question.Terms))) {
			for _, doc := range question.Docs {
				asked[term]++
				allAsked++
				if at, _ := c.Text.Find(int(term), doc); c.Text.Values[at] > 0 {
					found[term]++
					allFound++
				}
			}
		}
	}
	mean := float32(allFound / allAsked)
	for term := range found {
		found[term] = (found[term] + pull*mean) / (asked[term] + pull)
	}
	return found
}

// Scores gives what each term adds to each document's score, as [terms, documents]. A word of a
// training query counts as `asked` of a word of the text.
func (c *Counts) Scores(asked float32) sparse.Matrix {
	scores, damping := c.Text, c.damping(asked)
	scores.Values = make([]float32, len(c.Text.Values))
	for term, weight := range c.Weights {
		start, end := c.Text.Span(term)
		for at := start; at < end; at++ {
			scores.Values[at] = weight * saturate(c.Text.Values[at]+asked*c.Asked[at], damping[c.Text.Columns[at]])
		}
	}
	return scores
}

// damping is BM25's k1 · (1 − b + b · length / mean length) for each document.
func (c *Counts) damping(asked float32) []float32 {
	lengths, total := make([]float32, len(c.TextLength)), 0.0
	for doc := range lengths {
		lengths[doc] = c.TextLength[doc] + asked*c.AskedLength[doc]
		total += float64(lengths[doc])
	}
	mean := float32(max(total, 1) / float64(len(lengths)))
	for doc, length := range lengths {
		lengths[doc] = k1 * (1 - b + b*length/mean)
	}
	return lengths
}

func saturate(count, damping float32) float32 { return count * (k1 + 1) / (count + damping) }
