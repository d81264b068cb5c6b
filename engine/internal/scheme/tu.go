package scheme

import (
	"context"
	"fmt"
	"slices"

	"ddro/docid"
	"ddro/engine/analysis"
	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/text"
)

// tu spells a document's title and URL in the tokenizer's own tokens.
type tu struct{}

// tuName keeps a text without spaces from being one word of its document's name.
func tuName(doc corpus.Document) string {
	return docid.TU(doc.Title, doc.URL, analysis.Opening(doc.Text, docid.FirstWords))
}

func (tu) Embeds(config.Config) bool { return false }

func (tu) Check(config.Config) error { return nil }

func (tu) Fit(_ context.Context, c config.Config, from Material) (Fitted, error) {
	names := make([]string, from.Corpus.Len())
	progress := from.Report.Task("naming documents", len(names))
	for i := range names {
		names[i] = tuName(from.Corpus.Document(i))
		progress(i)
	}
	o, err := newOwnTokens(from, names)
	if err != nil {
		return Fitted{}, err
	}
	for i, name := range names {
		// A title may spell </s>, which would make another's docid a prefix of its own.
		tokens := slices.DeleteFunc(o.Tokenizer.Encode(name), func(token int32) bool { return token == text.EOS })
		o.Docids[i] = tokens[:min(len(tokens), c.Docid.MaxTokens-1)]
	}
	if !c.Docid.Unique {
		return o.finish(), nil
	}
	for _, docs := range groupBy(everyDocument(len(names)), func(doc int) string { return fmt.Sprint(o.Docids[doc]) }) {
		if len(docs) > 1 {
			o.Numbered += len(docs)
			o.tellApart(docs, prepared.Beneath)
		}
	}
	return o.finish(), nil
}
