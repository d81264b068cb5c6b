package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"ddro/engine/train"
)

const (
	weightsBatch = 32
	weightsRate  = 1e-3

	vocabularySteps = 40
)

// steps is the number that train a collection's weights in a scoring mode.
func (b *bench) steps(kind, scoring string) int {
	switch {
	case b.shape == "base":
		return 0
	case b.quick:
		return 2
	case scoring == "trie":
		return collections[kind].steps
	}
	return cmp.Or(b.longer, vocabularySteps)
}

// weights gives the folder of a scoring mode's model, which it trains if it is absent. The `vocabulary`
// model goes on from the `trie` one, which has learnt to tell the documents apart at a fraction of the cost.
func (b *bench) weights(c *collection, scoring string) (dir string, err error) {
	dir = c.weights(scoring)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	j := job{
		side: b.usual(), Work: workWeights, Weights: dir + ".partial", Start: b.pretrained, Docids: c.docids(), Vocabulary: c.vocabulary(),
		Scoring: scoring, Rate: weightsRate, Clip: 1,
	}
	if b.shape == "base" {
		j.Start = ""
	} else if scoring == "vocabulary" {
		j.Start, err = b.weights(c, "trie")
		if err != nil {
			return "", err
		}
	}
	var examples []train.List
	for epoch, wanted := 0, b.steps(c.kind, scoring)*weightsBatch; len(examples) < wanted; epoch++ {
		for _, query := range shuffled(c.studied, scoring, epoch)[:min(len(c.studied), wanted-len(examples))] {
			examples = append(examples, c.example(query))
		}
	}
	j.Batches.Random = slices.Collect(slices.Chunk(examples, weightsBatch))

	say("making the %s %s weights: %d steps, once", c.kind, scoring, b.steps(c.kind, scoring))
	if err := c.tokenizer.Save(j.Weights); err != nil {
		return "", err
	}
	if _, err := b.spawn(c.kind+"-"+scoring+"-weights", j); err != nil {
		return "", err
	}
	return dir, os.Rename(j.Weights, dir)
}

// graphs gives the folder of a job's model as ONNX, which it exports if it is absent.
func (b *bench) graphs(c *collection, j job) (dir string, err error) {
	dir = filepath.Join(j.Weights, "onnx")
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	say("exporting the %s %s weights to ONNX, once", c.kind, j.Scoring)
	j.side, j.Work, j.Graphs = side{transformers, fp32}, workExport, dir+".partial"
	if _, err := b.spawn(c.kind+"-"+j.Scoring+"-export", j); err != nil {
		return "", err
	}
	return dir, os.Rename(j.Graphs, dir)
}
