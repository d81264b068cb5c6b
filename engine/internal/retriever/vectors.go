package retriever

import (
	"context"
	"slices"
	"sync"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/encoder"
	"ddro/engine/internal/models"
	"ddro/engine/progress"
	"ddro/engine/sentence"
	"ddro/engine/tensor"
)

// rememberedQueries is enough that a fusion, which retrieves and then scores, embeds a query once.
const rememberedQueries = 4096

// A vectorIndex is an encoder with a corpus's vectors, on its device.
type vectorIndex struct {
	encoder encoder.Encoder
	device  tensor.Device
	store   tensor.Store
	vectors *tensor.Tensor // [documents, width]

	mutex   sync.Mutex
	queries map[string][]float32 // the vectors of recent ones
}

func openVectorIndex(ctx context.Context, dir string, c *corpus.Corpus, hardware config.Config, cacheDir string, report progress.Reporter) (*vectorIndex, error) {
	compute, err := models.Compute(hardware)
	if err != nil {
		return nil, err
	}
	x := &vectorIndex{device: compute.Device, queries: map[string][]float32{}}
	x.encoder, err = encoder.Open(dir, encoder.Options{Hardware: hardware, Cache: cacheDir})
	if err != nil {
		return nil, err
	}
	vectors, err := encoder.Documents(ctx, x.encoder, c, cacheDir, report)
	if err == nil {
		err = tensor.Run(func() error {
			x.vectors = x.store.Keep(x.device.Floats(vectors, c.Len(), x.encoder.Width()))
			return nil
		})
	}
	if err != nil {
		x.close()
		return nil, err
	}
	return x, nil
}

func (x *vectorIndex) close() {
	x.encoder.Close()
	x.store.Close()
}

// embed gives the queries' vectors, end to end.
func (x *vectorIndex) embed(ctx context.Context, queries []corpus.Query) (vectors []float32, err error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if len(x.queries) > rememberedQueries {
		clear(x.queries)
	}
	var unknown []string
	for _, query := range queries {
		if x.queries[query.Text] == nil {
			unknown = append(unknown, query.Text)
		}
	}
	embedded, err := x.encoder.Encode(ctx, sentence.Query, unknown)
	if err != nil {
		return nil, err
	}
	for i, vector := range slices.Collect(slices.Chunk(embedded, x.encoder.Width())) {
		x.queries[unknown[i]] = vector
	}
	for _, query := range queries {
		vectors = append(vectors, x.queries[query.Text]...)
	}
	return vectors, nil
}

// products gives each query's inner product with some documents, or with all if docs is nil, as [queries, documents].
func (x *vectorIndex) products(ctx context.Context, queries []corpus.Query, docs []int64) (scores []float32, err error) {
	asked, err := x.embed(ctx, queries)
	if err != nil {
		return nil, err
	}
	err = tensor.Run(func() error {
		vectors := x.vectors
		if docs != nil {
			vectors = vectors.Rows(x.device.Ints(docs))
		}
		scores = x.device.Floats(asked, len(queries), x.encoder.Width()).MatMul(vectors.Permute(1, 0)).Floats()
		return nil
	})
	return scores, err
}
