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
	o, err := newOwnTokens(from, nil)
	if err != nil {
		return Fitted{}, err
	}
	o.addTitles(from, everyDocument(from.Corpus.Len()))
	return o.finish(), nil
}

func (atomic) Extend(_ context.Context, _ config.Config, from Material, earlier *prepared.Docids) (Fitted, error) {
	o, err := continueOwnTokens(from, earlier, nil)
	if err != nil {
		return Fitted{}, err
	}
	o.addTitles(from, unassigned(earlier))
	return o.finish(), nil
}

// addTitles gives each of some documents a token, shown as its title.
func (o *ownTokens) addTitles(from Material, all []int) {
	const titleWords = 12
	title := func(doc int) string {
		words := nameWords(strings.ToLower(from.Corpus.Document(doc).Title))
		return strings.Join(words[:min(len(words), titleWords)], " ")
	}
	for _, docs := range groupBy(all, title) {
		switch name := title(docs[0]); {
		case name == "":
			o.tellApart(docs, " ")
		case len(docs) > 1:
			o.tellApart(docs, " "+name+prepared.Beneath)
		default:
			o.add(docs, " "+name)
		}
	}
}
