package retriever

import (
	"context"

	"ddro/engine/corpus"
	"ddro/engine/internal/models"
	"ddro/engine/policy"
	"ddro/engine/search"
)

// A Probe is a loaded model that can be given any tokens, so as to see what each of them does.
type Probe struct {
	model  *Model
	loaded *loaded
}

// Probe lends the model to use, at one checkpoint throughout.
func (m *Model) Probe(ctx context.Context, use func(Probe) error) error {
	l, err := m.acquire(ctx)
	if err != nil {
		return err
	}
	defer m.Pool.release(l)
	return use(Probe{m, l})
}

// Index is the model's docids.
func (p Probe) Index() *search.Index { return p.loaded.index }

// Input is what the model reads of a query: its first tokens, and EOS.
func (p Probe) Input(query string) []int32 {
	return models.Input(p.loaded.docids, p.model.Settings, query)
}

// Encode gives all the tokens of a text.
func (p Probe) Encode(text string) []int32 { return p.loaded.docids.Encode(text) }

// Piece is a token's text, led by a space where it starts a word.
func (p Probe) Piece(token int32) string { return p.loaded.docids.Piece(token) }

// Leads gives a document's lead over a rival for each input.
func (p Probe) Leads(ctx context.Context, inputs [][]int32, doc, rival int, lengthPenalty float64) (leads []search.Lead, err error) {
	const batchInputs = 32 // bounds the encoder's memory
	return policy.Batched(p.loaded.Policy, inputs, batchInputs, func(scorer *policy.Scorer, from, to int) ([]search.Lead, error) {
		return search.Leads(ctx, p.Index(), scorer, to-from, doc, rival, lengthPenalty)
	})
}

// GuideLeads gives a document's lead over a rival in the guide's weighted scores, for each text.
func (g Guided) GuideLeads(ctx context.Context, texts []string, doc, rival int) (leads []float64, err error) {
	weights, err := g.weights(ctx, nil)
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		scores, err := g.guide(ctx, weights, []corpus.Query{{Text: text}})
		if err != nil {
			return nil, err
		}
		leads = append(leads, float64(scores[0][doc]-scores[0][rival]))
	}
	return leads, nil
}
