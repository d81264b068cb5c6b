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
	docs := everyDocument(from.Corpus.Len())
	names := tuNames(from, docs)
	o, err := newOwnTokens(from, names)
	if err != nil {
		return Fitted{}, err
	}
	o.spell(docs, names, c.Docid)
	return o.finish(), nil
}

func (tu) Extend(_ context.Context, c config.Config, from Material, earlier *prepared.Docids) (Fitted, error) {
	docs := unassigned(earlier)
	names := tuNames(from, docs)
	o, err := continueOwnTokens(from, earlier, names)
	if err != nil {
		return Fitted{}, err
	}
	o.spell(docs, names, c.Docid)
	return o.finish(), nil
}

func tuNames(from Material, docs []int) []string {
	names := make([]string, len(docs))
	progress := from.Report.Task("naming documents", len(names))
	for i := range names {
		names[i] = tuName(from.Corpus.Document(docs[i]))
		progress(i)
	}
	return names
}

// spell gives docids to the documents that have none. If they are to be unique, one whose name another has gains a token.
func (o *ownTokens) spell(docs []int, names []string, settings config.Docid) {
	taken := map[string]bool{}
	for _, tokens := range o.Docids {
		if len(tokens) > 0 {
			taken[fmt.Sprint(tokens[:len(tokens)-1])] = true
		}
	}
	for i, doc := range docs {
		// A title may spell </s>, which would make another's docid a prefix of its own.
		tokens := slices.DeleteFunc(o.Tokenizer.Encode(names[i]), func(token int32) bool { return token == text.EOS })
		o.Docids[doc] = tokens[:min(len(tokens), settings.MaxTokens-1)]
	}
	if !settings.Unique {
		return
	}
	spelling := func(doc int) string { return fmt.Sprint(o.Docids[doc]) }
	for _, group := range groupBy(docs, spelling) {
		if len(group) > 1 || taken[spelling(group[0])] {
			o.Numbered += len(group)
			o.tellApart(group, prepared.Beneath)
		}
	}
}
