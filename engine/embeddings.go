package engine

import (
	"context"
	"errors"
	"strings"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/text"
	"ddro/engine/train"
)

const (
	embeddedTokens = 512 // of each document
	embeddingBatch = 8
)

// embeddings gives each document's vector, end to end.
func (w *Workspace) embeddings(ctx context.Context, c config.Config, report reporter) ([]float32, error) {
	if c.Docid.Embeddings != "" {
		return nil, errors.New("docid.embeddings is not supported yet")
	}
	dir, err := w.encoderFolder(ctx, c, report)
	if err != nil {
		return nil, err
	}
	tokenizer, err := text.Load(dir)
	if err != nil {
		return nil, err
	}
	options, err := compute(w.Config())
	if err != nil {
		return nil, err
	}
	encoder, err := t5.LoadEncoder(dir, options)
	if err != nil {
		return nil, err
	}
	defer encoder.Close()

	var vectors []float32
	progress := report.of("embedding documents", w.corpus.Len())
	for start := 0; start < w.corpus.Len() && err == nil; start += embeddingBatch {
		progress(start)
		var inputs [][]int32
		for i := start; i < min(start+embeddingBatch, w.corpus.Len()); i++ {
			doc := w.corpus.Document(i)
			inputs = append(inputs, train.Close(tokenizer.Encode(strings.ToLower(doc.Title+" "+doc.Text)), embeddedTokens))
		}
		err = tensor.Run(func() error {
			vectors = append(vectors, encoder.Encode(inputs).Mean().Floats()...)
			return ctx.Err()
		})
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
