package models

import (
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/prepared"
	"ddro/engine/t5"
	"ddro/engine/train"
)

// New is where SFT starts: random weights, or the base model in baseDir, grown for any tokens that
// the docids add.
func New(baseDir string, docids *prepared.Docids, c config.Config, options t5.Options) (*t5.Model, error) {
	seed := train.Random(c.Seed, "weights").Uint64()
	if baseDir == "" {
		return t5.New(Shape(c.Model, docids.Vocabulary), options, seed)
	}
	model, err := t5.Load(baseDir, options)
	if err != nil {
		return nil, err
	}
	if len(docids.Labels) > 0 {
		err = model.Extend(labelTokens(docids))
	} else if docids.Vocabulary > model.Vocabulary {
		err = model.Grow(docids.Vocabulary, seed)
	}
	if err == nil {
		err = conform(model, docids, c)
	}
	if err != nil {
		model.Close()
		return nil, err
	}
	return model, nil
}

// labelTokens spells each of the scheme's own tokens in the tokenizer's.
func labelTokens(docids *prepared.Docids) (phrases [][]int32) {
	for _, label := range docids.Labels {
		phrases = append(phrases, docids.Encode(strings.ReplaceAll(label, prepared.Beneath, " ")))
	}
	return phrases
}

// Shape is that of a model built from scratch.
func Shape(m config.Model, vocabulary int) t5.Config {
	shape := t5.Small()
	shape.Vocabulary, shape.Width, shape.FeedForward = vocabulary, m.Width, m.FeedForward
	shape.Heads, shape.HeadSize = m.Heads, m.Width/m.Heads
	shape.Layers, shape.DecoderLayers = m.Layers, m.Layers
	shape.Tied, shape.ScaleOutput = false, m.OutputScaling == "on"
	// With T5's own epsilon the norm would scale a word that training has barely met up to the weight of any other.
	shape.Epsilon = 0.01
	return shape
}
