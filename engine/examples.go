package engine

import (
	"context"
	"slices"

	"ddro/engine/corpus"
	"ddro/engine/internal/tokens"
	"ddro/engine/train"
)

// An Example is one input that SFT teaches to give a document's docid.
type Example struct{ Kind, Text string }

// Examples shows what SFT trains on for a document under today's settings, as the model's tokenizer
// spells it. Of the pseudo-queries that are drawn afresh in each epoch it gives a few.
func (w *Workspace) Examples(ctx context.Context, doc int) ([]Example, error) {
	const pseudoShown = 5
	if err := w.checkDoc(doc); err != nil || w.textless() {
		return nil, err
	}
	c := w.Config()
	docids, err := w.todaysDocids(ctx)
	if err != nil {
		return nil, err
	}
	index, err := w.bm25(c.BM25, nil)
	if err != nil {
		return nil, err
	}
	var examples []Example
	random, one := train.Random(c.Seed, "examples", doc), tokens.One(w.corpus, index, docids.Encode, doc)
	add := func(source train.Source, from, n int) {
		for i := from; i < from+n; i++ {
			input := train.TruncateWithEOS(source.Example(i, random).Input, source.Limit)
			examples = append(examples, Example{source.Name, docids.Spell(input)})
		}
	}
	passages := train.Passages(one, c.SFT.Passages, c.SFT.PassageTokens)
	add(passages, 0, passages.Len)
	add(train.Terms(one, c.SFT.PassageTokens), 0, 1)
	add(train.Docids(docids.Table, c.SFT.PassageTokens), doc, 1)
	if c.Pseudo.Generator == "" && c.Pseudo.File == "" {
		add(spans(c, docids, one), 0, min(pseudoShown, c.Pseudo.PerDocument))
	} else if ready, err := w.pseudoExamples(ctx, c, docids, doc); err == nil {
		examples = append(examples, ready...)
	} else {
		return nil, err
	}
	for _, query := range w.trainingQueries(doc) {
		examples = append(examples, Example{"query", docids.Spell(inputOf(docids, c, query.Text))})
	}
	return examples, nil
}

// TrainingQueries counts the real queries that SFT teaches to give this document.
func (w *Workspace) TrainingQueries(doc int) int { return len(w.trainingQueries(doc)) }

func (w *Workspace) trainingQueries(doc int) []corpus.Query {
	byDoc, _ := w.queriesByDoc.Get(corpus.Train, func() (map[int][]corpus.Query, error) {
		byDoc := map[int][]corpus.Query{}
		for _, query := range w.corpus.Split(corpus.Train) {
			for _, doc := range query.Best() {
				byDoc[doc] = append(byDoc[doc], query)
			}
		}
		return byDoc, nil
	})
	return slices.Clip(byDoc[doc])
}
