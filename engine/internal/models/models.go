// Package models puts T5 models on the device that the settings choose, and holds them to a docid table.
package models

import (
	"errors"
	"fmt"
	"sync/atomic"

	"ddro/engine/config"
	"ddro/engine/internal/prepared"
	"ddro/engine/policy"
	"ddro/engine/t5"
	"ddro/engine/tensor"
)

// threads is the process's setting as last applied, plus one.
var threads atomic.Int64

// Compute resolves where and how models compute, and sizes the process's thread pool.
func Compute(c config.Config) (t5.Options, error) {
	if threads.Swap(int64(c.Threads)+1) != int64(c.Threads)+1 {
		tensor.SetThreads(c.Threads)
	}
	device, err := tensor.Choose(c.Device)
	return t5.Options{Device: device, Precision: device.Precision(c.Precision)}, err
}

// ForSearch is Compute for a model that only answers queries.
func ForSearch(c config.Config) (t5.Options, error) {
	options, err := Compute(c)
	if err != nil || c.Search.Precision != "int8" {
		return options, err
	}
	if !options.Device.HasInt8() {
		return options, errors.New(`search.precision = "int8" needs ddro's own kernels, which run with device = "cpu" on x86 with AVX2; set it to "auto" here`)
	}
	options.Precision = tensor.Int8
	return options, nil
}

// Hardware says where and how models compute, as in "cpu bf16".
func Hardware(c config.Config) string {
	options, err := Compute(c)
	switch {
	case err != nil:
		return "no GPU"
	case options.Precision == tensor.BFloat16:
		return options.Device.String() + " bf16"
	}
	return options.Device.String() + " fp32"
}

// Load reads a checkpoint that was trained on these docids.
func Load(dir string, docids *prepared.Docids, c config.Config, options t5.Options) (*t5.Model, error) {
	model, err := t5.Load(dir, options)
	if err != nil {
		return nil, err
	}
	if err := conform(model, docids, c); err != nil {
		model.Close()
		return nil, err
	}
	return model, nil
}

// conform checks that a model has every token that it will meet, and sets its output scaling.
func conform(model *t5.Model, docids *prepared.Docids, c config.Config) error {
	if err := docids.Table.Check(model.Vocabulary); err != nil {
		return err
	}
	if size := docids.Tokenizer.Size(); size > model.Vocabulary {
		return fmt.Errorf("the tokenizer has %d tokens, and the model only %d", size, model.Vocabulary)
	}
	if c.Model.OutputScaling != "auto" {
		model.ScaleOutput = c.Model.OutputScaling == "on"
	}
	return nil
}

// Policy holds a model to the docids' trie.
func Policy(model *t5.Model, docids *prepared.Docids, c config.Config) policy.Policy {
	return policy.Policy{Model: model, Trie: docids.Trie, Renormalised: c.Model.Scoring == "trie"}
}
