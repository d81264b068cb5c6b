package encoder

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ddro/engine/internal/cache"
	"ddro/engine/internal/models"
	"ddro/engine/internal/sentence"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/text"
	"ddro/engine/train"
	"ddro/engine/weights"
)

const t5Batch = 8

// A t5Encoder pools a T5 encoder's states by their mean, then applies any sentence-transformers layers.
type t5Encoder struct {
	sentence.Pipeline
	model     *t5.Model
	tokenizer *text.Tokenizer
	key       string
	width     int
}

func openT5(dir string, options Options) (Encoder, error) {
	pipeline, err := sentence.Read(dir)
	if err != nil {
		return nil, err
	}
	e := &t5Encoder{Pipeline: pipeline}
	e.LowerCase = e.LowerCase || options.LowerCase
	e.model, e.tokenizer, err = models.LoadPretrained(dir, options.Compute, t5.LoadEncoder)
	if err != nil {
		return nil, err
	}
	// One blank vector gives the width, and shows up a broken layer before hours are spent.
	blank, err := e.project(make([]float32, e.model.Width))
	if err == nil {
		e.width = len(blank)
		e.key, err = e.identify(dir, options.Cache)
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (e *t5Encoder) identify(dir, cacheDir string) (string, error) {
	parts := []any{e.Tokens, e.LowerCase, e.model.Precision}
	folders := []string{dir}
	for _, layer := range e.Layers {
		parts = append(parts, layer.Dir == "")
		if layer.Dir != "" {
			folders = append(folders, layer.Dir)
		}
	}
	for _, folder := range folders {
		digest, err := models.Digest(cacheDir, folder)
		if err != nil {
			return "", err
		}
		parts = append(parts, digest)
	}
	return cache.Key(parts...), nil
}

func (e *t5Encoder) Key() string { return e.key }

func (e *t5Encoder) Width() int { return e.width }

func (e *t5Encoder) Close() { e.model.Close() }

func (e *t5Encoder) Encode(ctx context.Context, _ Role, texts []string) ([]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	var means []float32
	for batch := range slices.Chunk(texts, t5Batch) {
		inputs := make([][]int32, len(batch))
		for i, text := range batch {
			if e.LowerCase {
				text = strings.ToLower(text)
			}
			inputs[i] = train.TruncateWithEOS(e.tokenizer.Encode(text), e.Tokens)
		}
		err := tensor.Run(func() error {
			means = append(means, e.model.Encode(inputs).Mean().Floats()...)
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return e.project(means)
}

// project takes pooled vectors through the layers that follow.
func (e *t5Encoder) project(vectors []float32) (_ []float32, err error) {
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
