package models

import (
	"context"
	"fmt"
	"math"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/lowrank"
	"ddro/engine/progress"
	"ddro/engine/sparse"
	"ddro/engine/t5"
	"ddro/engine/terms"
	"ddro/engine/train"
)

// Content is what a model can be told before it is trained.
type Content struct {
	Corpus    *corpus.Corpus
	Documents train.Documents // as the docids' tokenizer spells them
	Encoder   *Encoder        // nil for none
	Report    progress.Reporter
	Note      func(text string) error // is told what was chosen on dev
}

// meaningWidth is how many of a vector's values, the last, come from the encoder.
func (from Content) meaningWidth(m config.Model, length int) int {
	if from.Encoder == nil {
		return 0
	}
	return min(m.EncoderWidth, from.Encoder.Width, length/2)
}

// FromContent makes a model that already ranks much as the words of the `terms` scorer do: it counts
// what each word says for each docid token, and fits vectors of the model's width to that table. An
// encoder's vectors take part of the width.
func FromContent(ctx context.Context, from Content, docids *prepared.Docids, c config.Config, options t5.Options) (*t5.Model, error) {
	termOf, counts := countWords(from, docids, c)
	byTerm := counts.Scores(terms.UsualMix.Asked)
	byToken, rowOf := poolByToken(byTerm.Transpose(), docids.Trie)

	shape, random := Shape(c.Model, docids.Vocabulary), train.Random(c.Seed, "weights")
	meaningWidth := from.meaningWidth(c.Model, shape.BagLength())
	outputs, inputs, err := lowrank.Factorise(ctx, byToken, shape.BagLength()-meaningWidth, random, from.Report.Task("fitting word vectors", lowrank.Rounds))
	if err != nil {
		return nil, err
	}
	if c.Model.Smoothing > 0 {
		lowrank.Smooth(outputs, byToken, c.Model.Smoothing)
	}
	if meaningWidth > 0 {
		m, err := readMeaning(*from.Encoder, meaningWidth, termWords(docids, termOf, byTerm.Rows()), counts.IDF)
		if err != nil {
			return nil, err
		}
		weight, err := m.chooseWeight(byTerm, from.Corpus, func(query string) []int32 { return asTerms(termOf, docids.Encode(query)) })
		if err != nil {
			return nil, err
		}
		if err := from.Note(fmt.Sprintf("The encoder's vectors have the weight %g beside the collection's own words.", weight)); err != nil {
			return nil, err
		}
		inputs, outputs = m.join(inputs, outputs, m.byToken(docids.Trie, rowOf), weight)
	}
	return t5.NewBagOfWords(shape, options, t5.Bag{
		Input: func(token int) []float32 {
			if token >= len(termOf) {
				return nil
			}
			return inputs.At(int(termOf[token]))
		},
		Output: func(token int) []float32 {
			if row, chosen := rowOf[int32(token)]; chosen {
				return outputs.At(row)
			}
			return nil
		},
		InputScale: usualScale(inputs, func(term int) float64 {
			start, end := byTerm.Span(term)
			return float64(end - start)
		}),
		OutputScale: usualScale(outputs, evenly),
	}, random.Uint64())
}

// choices gives a row to each token that the trie offers as one of several, and lists each row's nodes.
func choices(trie *docid.Trie) (nodesOf [][]docid.Node, rowOf map[int32]int) {
	rowOf = map[int32]int{}
	for node := docid.Root + 1; int(node) < trie.Len(); node++ {
		if first, end := trie.Children(trie.Parent(node)); end-first == 1 {
			continue
		}
		token := trie.Token(node)
		if _, seen := rowOf[token]; !seen {
			rowOf[token], nodesOf = len(nodesOf), append(nodesOf, nil)
		}
		nodesOf[rowOf[token]] = append(nodesOf[rowOf[token]], node)
	}
	return nodesOf, rowOf
}

// poolByToken fills the row of each of the trie's choices with a soft maximum of the rows of the documents
// that it leads to. A branch is as good as the best document beneath it.
func poolByToken(byDoc sparse.Matrix, trie *docid.Trie) (byToken sparse.Matrix, rowOf map[int32]int) {
	// At 1 the pool is exact for a query of one word. Longer ones match several words of one document.
	const sharpness = 2.5
	nodesOf, rowOf := choices(trie)
	pooled := sparse.NewBuilder(byDoc.Width)
	for _, nodes := range nodesOf {
		documents := 0.0
		for _, node := range nodes {
			for _, doc := range trie.Docs(node) {
				documents++
				columns, values := byDoc.Row(int(doc))
				for i, term := range columns {
					pooled.Add(term, math.Expm1(sharpness*float64(values[i])))
				}
			}
		}
		pooled.EndRow(func(sum float64) float64 { return math.Log1p(sum/documents) / sharpness })
	}
	return pooled.Matrix, rowOf
}

// usualScale is a weighted mean of the vectors' root mean squares. It is 1 if all are zero.
func usualScale(vectors lowrank.Vectors, weight func(i int) float64) float64 {
	sum, total := 0.0, 0.0
	for i := range vectors.Len() {
		squares := 0.0
		for _, value := range vectors.At(i) {
			squares += float64(value) * float64(value)
		}
		sum, total = sum+weight(i)*math.Sqrt(squares/float64(vectors.Length)), total+weight(i)
	}
	if sum == 0 {
		return 1
	}
	return sum / total
}
