package scheme

import (
	"context"
	"strconv"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/text"
	"ddro/engine/train"
)

// tu spells a document's title and URL in the tokenizer's own tokens.
type tu struct{}

func (tu) Embeds(config.Config) bool { return false }

func (tu) Check(config.Config) error { return nil }

func (tu) Fit(_ context.Context, c config.Config, from Material) (Fitted, error) {
	names := make([]string, from.Corpus.Len())
	progress := from.Report.Task("naming documents", len(names))
	for i := range names {
		doc := from.Corpus.Document(i)
		names[i] = docid.TU(doc.Title, doc.URL, doc.Text)
		progress(i)
	}
	tokenizer, size, err := from.Tokenizer(names)
	if err != nil {
		return Fitted{}, err
	}
	fitted := Fitted{Tokenizer: tokenizer, Docids: make([][]int32, len(names))}
	fitted.Vocabulary = size
	for i, name := range names {
		fitted.Docids[i] = train.TruncateWithEOS(tokenizer.Encode(name), c.Docid.MaxTokens)
	}
	if c.Docid.Unique {
		fitted.Numbered = colliding(fitted.Docids)
		fitted.Docids = docid.UniqueTU(fitted.Docids, numberTokens(tokenizer))
	}
	return fitted, nil
}

// numberTokens lists the numbers below 100 that are single tokens.
func numberTokens(tokenizer *text.Tokenizer) (numbers []int32) {
	for n := 1; n < 100; n++ {
		if tokens := tokenizer.Encode(strconv.Itoa(n)); len(tokens) == 1 {
			numbers = append(numbers, tokens[0])
		}
	}
	return numbers
}
