package stage

import (
	"context"
	"fmt"
	"slices"

	"ddro/engine/internal/cache"
	"ddro/engine/internal/encoder"
	"ddro/engine/internal/models"
	"ddro/engine/progress"
	"ddro/engine/sentence"
)

// Words are embedded, and cached, this many at a time, so an interrupted start loses little.
const wordsAtOnce = 2048

// openEncoder gives what model.encoder makes of the collection. The caller must call done.
func (a *attempt) openEncoder(ctx context.Context) (_ *models.Encoder, done func(), err error) {
	t, report := a.trainer, progress.Reporter(a.log.report)
	dir, err := t.Dir.Encoder(ctx, a.run.Settings.Model.Encoder, report)
	if err != nil {
		return nil, nil, fmt.Errorf("model.encoder: %w", err)
	}
	e, err := encoder.Open(dir, encoder.Options{Hardware: t.Today(), Cache: t.Dir.Cache()})
	if err != nil {
		return nil, nil, fmt.Errorf("model.encoder: %w", err)
	}
	documents, err := encoder.Documents(ctx, e, t.Corpus, t.Dir.Cache(), report)
	if err != nil {
		e.Close()
		return nil, nil, err
	}
	embedWords := func(words []string) (vectors []float32, _ error) {
		shared, err := encoder.Share(ctx, e)
		if err != nil {
			return nil, err
		}
		defer shared.Close()
		embedded := report.Task("embedding words", len(words))
		for part := range slices.Chunk(words, wordsAtOnce) {
			embedded(len(vectors) / e.Width())
			more, err := cache.Value(t.Dir.Cache(), "words", cache.Key(e.Key(), part), func() ([]float32, error) {
				return shared.Encode(ctx, sentence.Query, part)
			})
			if err != nil {
				return nil, err
			}
			vectors = append(vectors, more...)
		}
		return vectors, nil
	}
	return &models.Encoder{Width: e.Width(), Documents: documents, Words: embedWords}, e.Close, nil
}
