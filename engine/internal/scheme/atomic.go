package scheme

import (
	"context"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/prepared"
)

// atomic gives each document one token. The model then weighs all documents in one step, and no
// earlier choice can lose one.
type atomic struct{}

func (atomic) Embeds(config.Config) bool { return false }

func (atomic) Check(config.Config) error { return nil }

func (atomic) Fit(_ context.Context, _ config.Config, from Material) (Fitted, error) {
	const titleWords = 12
	o, err := newOwnTokens(from, nil)
	if err != nil {
		return Fitted{}, err
	}
	title := func(doc int) string {
		words := nameWords(strings.ToLower(from.Corpus.Document(doc).Title))
		return strings.Join(words[:min(len(words), titleWords)], " ")
	}
	for _, docs := range groupBy(everyDocument(from.Corpus.Len()), title) {
		switch name := title(docs[0]); {
		case name == "":
			o.tellApart(docs, " ")
		case len(docs) > 1:
			o.tellApart(docs, " "+name+prepared.Beneath)
		default:
			o.add(docs, " "+name)
		}
	}
	return o.finish(), nil
}
