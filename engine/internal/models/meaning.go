package models

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/blas/blas32"

	"ddro/docid"
	"ddro/engine/internal/prepared"
	"ddro/engine/lowrank"
)

// An Encoder is what a pretrained model makes of a collection. Vectors are end to end.
type Encoder struct {
	Width     int
	Documents []float32
	Words     func(words []string) ([]float32, error)
}

// A meaning is the part of a start that comes from an encoder. A query's word scores a document by the
// product of their vectors, so the document need not have the word.
type meaning struct {
	terms     lowrank.Vectors // times idf; zero for a term that is no word
	documents lowrank.Vectors
}

// readMeaning keeps the directions in which the documents differ most. Both sides are centred, and then
// scaled to a usual length of 1, so that a weight means the same for every encoder.
func readMeaning(e Encoder, width int, spellings []string, idf func(term int) float32) (m meaning, err error) {
	words := slices.DeleteFunc(slices.Clone(spellings), func(word string) bool { return word == "" })
	embedded, err := e.Words(words)
	if err != nil {
		return m, err
	}
	sides := []lowrank.Vectors{{Length: e.Width, Values: embedded}, {Length: e.Width, Values: slices.Clone(e.Documents)}}
	for _, side := range sides {
		lowrank.Centre(side)
	}
	axes, err := lowrank.PrincipalAxes(sides[1], width)
	if err != nil {
		return m, err
	}
	for i := range sides {
		sides[i], err = lowrank.Products(sides[i], axes)
		if err != nil {
			return m, err
		}
		scale(sides[i].Values, 1/(usualScale(sides[i], evenly)*math.Sqrt(float64(width))))
	}
	m = meaning{terms: lowrank.Vectors{Length: width, Values: make([]float32, len(spellings)*width)}, documents: sides[1]}
	next := 0
	for term, word := range spellings {
		if word != "" {
			addScaled(m.terms.At(term), idf(term), sides[0].At(next))
			next++
		}
	}
	return m, nil
}

// termWords spells each term by the first of its tokens. What is less than a word has no spelling.
func termWords(docids *prepared.Docids, termOf []int32, vocabulary int) []string {
	spellings := make([]string, vocabulary)
	for token, term := range slices.Backward(termOf) {
		if word, startsWord := strings.CutPrefix(docids.Piece(int32(token)), " "); startsWord && utf8.RuneCountInString(word) > 1 {
			spellings[term] = word
		}
	}
	return spellings
}

// byToken gives each token's row the mean of the documents that it leads to.
func (m meaning) byToken(trie *docid.Trie, rowOf map[int32]int) lowrank.Vectors {
	rows := lowrank.Vectors{Length: m.documents.Length, Values: make([]float32, len(rowOf)*m.documents.Length)}
	counts := make([]float64, len(rowOf))
	for node := docid.Root + 1; int(node) < trie.Len(); node++ {
		first, end := trie.Children(trie.Parent(node))
		if end-first == 1 {
			continue
		}
		row := rowOf[trie.Token(node)]
		for _, doc := range trie.Docs(node) {
			addScaled(rows.At(row), 1, m.documents.At(int(doc)))
			counts[row]++
		}
	}
	for row, count := range counts {
		scale(rows.At(row), 1/count)
	}
	return rows
}

// join puts the meaning's vectors after the lexical ones. The weight is split between its two sides so
// that they stand to each other as the lexical ones do, and a step of training moves both parts alike.
func (m meaning) join(inputs, outputs, ownOutputs lowrank.Vectors, weight float64) (joinedInputs, joinedOutputs lowrank.Vectors) {
	lexical := usualScale(inputs, evenly) / usualScale(outputs, evenly)
	own := usualScale(m.terms, evenly) / usualScale(ownOutputs, evenly)
	return sideBySide(inputs, m.terms, math.Sqrt(weight*lexical/own)), sideBySide(outputs, ownOutputs, math.Sqrt(weight*own/lexical))
}

func sideBySide(left, right lowrank.Vectors, factor float64) lowrank.Vectors {
	both := lowrank.Vectors{Length: left.Length + right.Length, Values: make([]float32, len(left.Values)+len(right.Values))}
	for i := range left.Len() {
		copy(both.At(i), left.At(i))
		addScaled(both.At(i)[left.Length:], float32(factor), right.At(i))
	}
	return both
}

func evenly(int) float64 { return 1 }

func asVector(values []float32) blas32.Vector {
	return blas32.Vector{N: len(values), Inc: 1, Data: values}
}

func scale(values []float32, factor float64) { blas32.Scal(float32(factor), asVector(values)) }

func addScaled(to []float32, factor float32, from []float32) {
	blas32.Axpy(factor, asVector(from), asVector(to))
}
