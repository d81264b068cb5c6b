package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/sentence"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/text"
	"ddro/engine/train"
	"ddro/engine/weights"
)

const (
	embeddingBatch = 8
	embeddingChunk = 2048 // documents are cached this many at a time, so that an interruption loses little
)

// embeddings gives each document's vector, end to end.
func (w *Workspace) embeddings(ctx context.Context, c config.Config, report reporter) (vectors []float32, err error) {
	if c.Docid.Embeddings == "" {
		vectors, err = w.embed(ctx, c, report)
		if err != nil && c.Docid.Encoder != "" {
			err = fmt.Errorf("docid.encoder: %w", err)
		}
		return vectors, err
	}
	path, err := w.file(ctx, c.Docid.Embeddings, report)
	if err == nil {
		report.Task("reading embeddings", 0)(0)
		vectors, err = interchange.ReadEmbeddings(path, interchange.NewIDs(w.corpus))
	}
	if err != nil {
		return nil, fmt.Errorf("docid.embeddings: %w", err)
	}
	return vectors, nil
}

func (w *Workspace) embed(ctx context.Context, c config.Config, report reporter) (vectors []float32, err error) {
	dir, err := w.encoderFolder(ctx, c, report)
	if err != nil {
		return nil, err
	}
	var e encoder
	e.Pipeline, err = sentence.Read(dir)
	if err != nil {
		return nil, err
	}
	e.LowerCase = e.LowerCase || c.Docid.Encoder == "" // a TU run has seen nothing else
	e.model, e.tokenizer, err = w.loadPretrained(dir, t5.LoadEncoder)
	if err != nil {
		return nil, err
	}
	defer e.model.Close()
	// One blank vector shows up a broken layer, or a width that cannot be cut, before hours are spent.
	if blank, err := e.project(make([]float32, e.model.Width)); err != nil {
		return nil, err
	} else if len(blank)%c.Docid.Parts != 0 {
		return nil, fmt.Errorf("docid.parts must divide the embedding's width, and %d does not divide %d", c.Docid.Parts, len(blank))
	}
	digest, err := modelDigest(w.cache(), dir)
	progress := report.Task("embedding documents", w.corpus.Len())
	for from := 0; from < w.corpus.Len() && err == nil; from += embeddingChunk {
		var means []float32
		key := cache.Key(w.corpus.Fingerprint().Documents, digest, e.Tokens, e.LowerCase, e.model.Precision, from)
		means, err = cache.Value(w.cache(), "embeddings", key, func() ([]float32, error) {
			return e.pool(ctx, w.texts(from, min(from+embeddingChunk, w.corpus.Len())), func(done int) { progress(from + done) })
		})
		if err == nil {
			means, err = e.project(means)
			vectors = append(vectors, means...)
		}
	}
	return vectors, err
}

func (w *Workspace) encoderFolder(ctx context.Context, c config.Config, report reporter) (string, error) {
	if c.Docid.Encoder != "" {
		return w.modelFolder(ctx, c.Docid.Encoder, report)
	}
	r, err := w.encoderRun(c)
	if err != nil {
		return "", err
	}
	best, saved := r.Best()
	if !saved || stateOf(r) != run.Done {
		return "", errNoEncoder
	}
	return best.Dir, nil
}

type encoder struct {
	sentence.Pipeline
	model     *t5.Model
	tokenizer *text.Tokenizer
}

// pool gives the mean of each text's states, end to end.
func (e encoder) pool(ctx context.Context, texts []string, progress func(done int)) (means []float32, err error) {
	for from := 0; from < len(texts) && err == nil; from += embeddingBatch {
		progress(from)
		var inputs [][]int32
		for _, text := range texts[from:min(from+embeddingBatch, len(texts))] {
			if e.LowerCase {
				text = strings.ToLower(text)
			}
			inputs = append(inputs, train.TruncateWithEOS(e.tokenizer.Encode(text), e.Tokens))
		}
		err = tensor.Run(func() error {
			means = append(means, e.model.Encode(inputs).Mean().Floats()...)
			return ctx.Err()
		})
	}
	return means, err
}

// project takes pooled vectors through the layers that follow.
func (e encoder) project(vectors []float32) (_ []float32, err error) {
	count := len(vectors) / e.model.Width
	for _, layer := range e.Layers {
		if layer.Dir != "" {
			vectors, err = dense(e.model.Device, layer, vectors, count)
			if err != nil {
				return nil, err
			}
		}
		for vector := range slices.Chunk(vectors, len(vectors)/count) {
			layer.Finish(vector)
		}
	}
	return vectors, nil
}

func dense(device tensor.Device, layer sentence.Layer, vectors []float32, count int) (_ []float32, err error) {
	if layer.In != len(vectors)/count || layer.Out < 1 {
		return nil, fmt.Errorf("%s takes vectors of %d to %d, and is given vectors of %d", layer.Dir, layer.In, layer.Out, len(vectors)/count)
	}
	file, err := weights.OpenModel(layer.Dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	err = tensor.Run(func() error {
		weight, err := t5.Upload(device, file, "linear.weight", layer.Out, layer.In)
		if err != nil {
			return err
		}
		product := device.Floats(vectors, count, layer.In).Linear(weight, tensor.Float32)
		if layer.Bias {
			bias, err := t5.Upload(device, file, "linear.bias", layer.Out)
			if err != nil {
				return err
			}
			product = product.Add(bias.To(tensor.Float32))
		}
		vectors = product.Floats()
		return nil
	})
	return vectors, err
}
