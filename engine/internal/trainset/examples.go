package trainset

import (
	"context"

	"ddro/engine/config"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/models"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/tokens"
	"ddro/engine/train"
)

// Examples shows what SFT trains on for a document, as the model's tokenizer spells it. Of the
// pseudo-queries that are drawn afresh in each epoch it gives a few, and of a stage with no epochs none.
func (s *Supervised) Examples(ctx context.Context, c config.Config, docids *prepared.Docids, doc int) ([]diagnosis.Example, error) {
	const pseudoShown = 5
	index, err := s.Indexes.Open(c, nil)
	if err != nil {
		return nil, err
	}
	var examples []diagnosis.Example
	random, one := train.Random(c.Seed, "examples", doc), tokens.One(s.Corpus, index, docids.Encode, doc)
	add := func(source train.Source, from, n int) {
		for i := from; i < from+n; i++ {
			input := train.TruncateWithEOS(source.Example(i, random).Input, source.Limit)
			examples = append(examples, diagnosis.Example{Kind: source.Name, Text: docids.Spell(input)})
		}
	}
	if c.Model.FromContent() {
		examples = append(examples, diagnosis.Example{Kind: "start", Text: "(all of its words are counted into the model's first weights)"})
	}
	if c.SFT.IndexingEpochs > 0 {
		passages := train.Passages(one, c.SFT.Passages, c.SFT.PassageTokens)
		add(passages, 0, passages.Len)
		add(train.Terms(one, c.SFT.PassageTokens), 0, 1)
		add(train.Docids(docids.Table, c.SFT.PassageTokens), doc, 1)
	}
	switch {
	case c.SFT.PseudoEpochs == 0:
	case c.Pseudo.Generator == "" && c.Pseudo.File == "":
		add(spans(c, docids, one), 0, min(pseudoShown, c.Pseudo.PerDocument))
	default:
		ready, err := s.Pseudo.examples(ctx, c, docids, doc)
		if err != nil {
			return nil, err
		}
		examples = append(examples, ready...)
	}
	if c.SFT.QueryEpochs == 0 {
		return examples, nil
	}
	for _, query := range s.QueriesFor(doc) {
		examples = append(examples, diagnosis.Example{Kind: "query", Text: docids.Spell(models.Input(docids, c, query.Text))})
	}
	return examples, nil
}
