package scheme

import (
	"context"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/internal/prepared"
)

// rq names a document's embedding by its nearest centroid, then what is left over, and so on.
type rq struct{}

func (rq) Embeds(config.Config) bool { return true }

func (rq) Check(config.Config) error { return nil }

func (rq) Fit(ctx context.Context, c config.Config, from Material) (Fitted, error) {
	return quantise(c, from, func(int) error { return nil }, func(vectors []float32, width int) (docid.Quantiser, error) {
		done := from.Report.Task("clustering embeddings", c.Docid.Parts)
		return docid.TrainRQ(vectors, width, c.Docid.Parts, c.Docid.Codes, uint64(c.Seed), func(levels int) error {
			done(levels)
			return ctx.Err()
		})
	})
}

func (rq) Extend(_ context.Context, c config.Config, from Material, earlier *prepared.Docids) (Fitted, error) {
	return requantise(c, from, earlier)
}
