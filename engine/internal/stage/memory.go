package stage

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"ddro/engine/internal/models"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/team"
	"ddro/engine/tensor"
)

// A query has at least this many tokens, as far as an estimate of memory goes.
const shortInput = 4

// checkMemory refuses a run that cannot fit in this machine's memory, before any of it is allocated.
// A GPU's allocator fails at once, and says so. Until the docids are made, the vocabulary is given as 0.
func (a *attempt) checkMemory(ctx context.Context, vocabulary int) error {
	options, err := a.trainable()
	if err != nil || options.Device != tensor.CPU {
		return err
	}
	shape, blamed, err := a.shape(ctx, vocabulary)
	if err != nil {
		return err
	}
	weights, activations := models.TrainingBytes(shape, a.tokensAtOnce(team.From(ctx).Processes()))
	if a.run.Settings.Model.EmbeddingsOnly() {
		weights -= models.HeldStillBytes(shape)
	}
	limit := models.MemoryLimit()
	if group := team.From(ctx); group != nil && group.Local > 1 {
		limit /= int64(group.Local)
		blamed = fmt.Sprintf("start fewer than %d processes, among which the memory is divided, or %s", group.Local, blamed)
	}
	if weights+activations <= limit {
		return nil
	}
	if weights < limit {
		blamed = "set train.micro_batch, which splits a step and does not change it, or " + blamed
	}
	return fmt.Errorf("training needs at least %.1f GB of memory (%.1f for %d million weights and %.1f for a step), and there are %.1f GB: %s",
		gigabytes(weights+activations), gigabytes(weights), shape.Weights()/1e6, gigabytes(activations), gigabytes(limit), blamed)
}

func gigabytes(bytes int64) float64 { return float64(bytes) / 1e9 }

// shape gives that of the model that the run trains, and says which settings would make it smaller.
func (a *attempt) shape(ctx context.Context, vocabulary int) (shape t5.Config, remedy string, err error) {
	m := a.run.Settings.Model
	dir := ""
	if latest, resuming := a.run.Latest(); resuming {
		dir = latest.Dir
	} else if parent, missing := a.trainer.Catalog.Run(a.run.Parent); missing == nil {
		best, _ := parent.Best()
		dir = best.Dir
	} else if m.Base != "" {
		dir, err = a.trainer.Dir.Model(ctx, m.Base, a.log.report)
		if err != nil {
			return shape, "", err
		}
	}
	remedy = fmt.Sprintf("lower model.width (%d), model.layers (%d), model.feed_forward (%d) or model.words (%d)", m.Width, m.Layers, m.FeedForward, m.Words)
	if reference := a.run.Settings.DDRO.Reference; reference != "" && a.run.Parent != "" {
		remedy = fmt.Sprintf("choose a smaller ddro.reference than %s", reference)
	} else if m.Base != "" {
		remedy = fmt.Sprintf("choose a smaller model.base than %s", m.Base)
	}
	if dir == "" {
		return models.Shape(m, vocabulary), remedy, nil
	}
	shape, _ = t5.ReadConfig(dir) // loading the model reports what is wrong with it
	return shape, remedy, nil
}

// tokensAtOnce is a low estimate of those in one forward pass. Only SFT's batches are large.
func (a *attempt) tokensAtOnce(processes int) int {
	c, collection := a.run.Settings, a.trainer.Corpus
	if a.run.Kind != run.SFT {
		return shortInput
	}
	inputs := min(c.SFT.Batch/processes, cmp.Or(a.trainer.Today().Train.MicroBatch, c.SFT.Batch), collection.Len())
	if c.SFT.Order != "staged" || c.SFT.IndexingEpochs == 0 || c.SFT.Passages == 0 {
		return inputs * shortInput
	}
	// A third of the indexing stage's examples, or more, are passages.
	sampled, words := min(100, collection.Len()), 0
	for i := range sampled {
		words += min(c.SFT.PassageTokens, len(strings.Fields(collection.Document(i*collection.Len()/sampled).Text)))
	}
	return inputs * max(shortInput, words/sampled/3)
}
