package encoder

import (
	"context"

	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/models"
	"ddro/engine/internal/progress"
)

const (
	cachedAtOnce   = 2048 // documents, so that an interruption loses little
	reportedAtOnce = 64
)

// Documents gives the vector of each of a corpus's documents, end to end, and keeps them in cacheDir.
func Documents(ctx context.Context, e Encoder, c *corpus.Corpus, cacheDir string, report progress.Reporter) ([]float32, error) {
	vectors := make([]float32, 0, c.Len()*e.Width())
	done := report.Task("embedding documents", c.Len())
	for start := 0; start < c.Len(); start += cachedAtOnce {
		end := min(start+cachedAtOnce, c.Len())
		key := cache.Key(c.Fingerprint().Documents, e.Key(), start)
		chunk, err := cache.Value(cacheDir, "embeddings", key, func() (chunk []float32, err error) {
			for from := start; from < end; from += reportedAtOnce {
				done(from)
				encoded, err := e.Encode(ctx, Document, models.Texts(c, from, min(from+reportedAtOnce, end)))
				if err != nil {
					return nil, err
				}
				chunk = append(chunk, encoded...)
			}
			return chunk, nil
		})
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, chunk...)
	}
	return vectors, nil
}
