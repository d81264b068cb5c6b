package engine

import (
	"context"
	"fmt"
	"sync/atomic"

	"ddro/engine/config"
	"ddro/engine/internal/prepared"
	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/train"
)

// threads is the process's setting as last applied, plus one.
var threads atomic.Int64

// compute resolves where and how models compute, and sizes the process's thread pool.
func compute(c config.Config) (t5.Options, error) {
	if threads.Swap(int64(c.Threads)+1) != int64(c.Threads)+1 {
		tensor.SetThreads(c.Threads)
	}
	device, err := tensor.Choose(c.Device)
	options := t5.Options{Device: device, Precision: tensor.Float32}
	if c.Precision == "bf16" || c.Precision == "auto" && device.HasBFloat16() {
		options.Precision = tensor.BFloat16
	}
	return options, err
}

// Hardware says where and how models compute, as in "cpu bf16".
func (w *Workspace) Hardware() string { return hardware(w.Config()) }

func hardware(c config.Config) string {
	options, err := compute(c)
	switch {
	case err != nil:
		return "no GPU"
	case options.Precision == tensor.BFloat16:
		return options.Device.String() + " bf16"
	}
	return options.Device.String() + " fp32"
}

// newModel is where SFT starts: the base model, grown for PQ's codes, or random weights.
func (w *Workspace) newModel(ctx context.Context, c config.Config, docids *prepared.Docids, report reporter) (*t5.Model, error) {
	options, err := compute(w.Config())
	if err != nil {
		return nil, err
	}
	options.Trainable = true
	seed := train.Random(c.Seed, "weights").Uint64()
	if c.Model.Base == "" {
		shape, m := t5.Small(), c.Model
		shape.Vocabulary, shape.Width, shape.Heads, shape.HeadSize = docids.Vocabulary, m.Width, m.Heads, m.Width/m.Heads
		shape.FeedForward, shape.Layers, shape.DecoderLayers = m.FeedForward, m.Layers, m.Layers
		shape.Tied, shape.ScaleOutput = false, m.OutputScaling == "on"
		// With T5's own epsilon the norm would scale a word that training has barely met up to the weight of any other.
		shape.Epsilon = 0.01
		return t5.New(shape, options, seed)
	}
	dir, err := w.modelFolder(ctx, c.Model.Base, report)
	if err != nil {
		return nil, err
	}
	model, err := t5.Load(dir, options)
	if err != nil {
		return nil, err
	}
	if docids.Codes > 0 {
		err = model.Grow(docids.Vocabulary, seed)
	}
	return settle(model, docids, c, err)
}

// loadModel reads one of a run's checkpoints.
func (w *Workspace) loadModel(r *run.Run, dir string, trainable bool) (*t5.Model, error) {
	c := w.searchSettings(r)
	if trainable {
		c.Precision = w.Config().Precision
	}
	options, err := compute(c)
	if err != nil {
		return nil, err
	}
	docids, err := w.docidsOf(context.Background(), r, nil) // a run with a checkpoint makes none
	if err != nil {
		return nil, err
	}
	options.Trainable = trainable
	model, err := t5.Load(dir, options)
	if err != nil {
		return nil, err
	}
	return settle(model, docids, c, nil)
}

// settle holds a loaded model to the settings and the docids, or closes it.
func settle(model *t5.Model, docids *prepared.Docids, c config.Config, err error) (*t5.Model, error) {
	if err == nil {
		err = docids.Table.Check(model.Vocabulary)
	}
	if size := docids.Tokenizer.Size(); err == nil && size > model.Vocabulary {
		err = fmt.Errorf("the tokenizer has %d tokens, and the model only %d", size, model.Vocabulary)
	}
	if err != nil {
		model.Close()
		return nil, err
	}
	if c.Model.OutputScaling != "auto" {
		model.ScaleOutput = c.Model.OutputScaling == "on"
	}
	return model, nil
}

func newPolicy(model *t5.Model, docids *prepared.Docids, c config.Config) policy.Policy {
	return policy.Policy{Model: model, Trie: docids.Trie, Renormalised: c.Model.Scoring == "trie"}
}

// searchSettings are a run's own model with today's hardware and search. An imported run, and those
// tuned from it, keep the search and precision that it came with, unless Open was given others.
func (w *Workspace) searchSettings(r *run.Run) config.Config {
	w.mutex.Lock()
	c, set := w.config, w.set
	w.mutex.Unlock()
	c.Model = r.Settings.Model
	origin := r
	if r.Parent != "" {
		if parent, err := w.Run(r.Parent); err == nil {
			origin = parent
		}
	}
	if origin.Kind == run.Imported {
		if pinned, err := origin.Settings.With(set...); err == nil {
			c.Search, c.Precision = pinned.Search, pinned.Precision
			if origin == r {
				c.Model = pinned.Model
			}
		}
	}
	return c
}
