package retriever

import (
	"context"
	"fmt"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/hub"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/encoder"
	"ddro/engine/internal/memo"
	"ddro/engine/internal/models"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
	"ddro/engine/sentence"
)

// Encoders loads each pretrained model once, when a system first needs it.
type Encoders struct {
	Dir    workdir.Dir
	Corpus *corpus.Corpus

	indexes       memo.Map[string, *vectorIndex]
	crossEncoders memo.Map[string, *sentence.CrossEncoder]
	reranked      memo.Map[string, *cache.Journal[[]float32]] // by cross-encoder
}

// identify names the content of a model without fetching it. A hub model's changes when it is first
// fetched, and when a fetch finds that its branch has moved.
func (e *Encoders) identify(name string) (string, error) {
	if e.Dir.HasFolder(name) {
		return encoder.Digest(e.Dir.Cache(), e.Dir.Resolve(name))
	}
	return name + "@" + hub.CachedCommit(name), nil
}

// load makes something of a model's folder, once for each hardware and each content of a local folder.
func load[T any](ctx context.Context, e *Encoders, loaded *memo.Map[string, T], setting string, c config.Config, report progress.Reporter,
	open func(dir string) (T, error),
) (value T, err error) {
	name, _ := c.Get(setting)
	content := name
	if e.Dir.HasFolder(name) {
		content, err = e.identify(name)
	}
	if err == nil {
		value, err = loaded.Get(cache.Key(content, c.Device, c.Precision), func() (none T, _ error) {
			dir, err := e.Dir.Encoder(ctx, name, report)
			if err != nil {
				return none, err
			}
			return open(dir)
		})
	}
	if err != nil {
		return value, fmt.Errorf("%s: %w", setting, err)
	}
	return value, nil
}

func (e *Encoders) index(ctx context.Context, c config.Config, report progress.Reporter) (*vectorIndex, error) {
	return load(ctx, e, &e.indexes, "dense.encoder", c, report, func(dir string) (*vectorIndex, error) {
		return openVectorIndex(ctx, dir, e.Corpus, c, e.Dir.Cache(), report)
	})
}

func (e *Encoders) crossEncoder(ctx context.Context, c config.Config, report progress.Reporter) (*sentence.CrossEncoder, error) {
	return load(ctx, e, &e.crossEncoders, "rerank.model", c, report, func(dir string) (*sentence.CrossEncoder, error) {
		compute, err := models.Compute(c)
		if err != nil {
			return nil, err
		}
		return sentence.LoadCrossEncoder(dir, sentence.Options{Device: compute.Device, Precision: compute.Precision})
	})
}

// Close frees the models. None may be in use.
func (e *Encoders) Close() {
	for _, index := range e.indexes.Values() {
		index.close()
	}
	for _, model := range e.crossEncoders.Values() {
		model.Close()
	}
}
