package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/train"
)

// batch is one step over all the lists, at the job's rate.
func (s worker) batch(lists []train.List) train.Batch {
	if s.Work == workDDRO {
		settings := config.DDRO{Beta: s.Beta, Objective: "pairwise", Batch: train.Pairs(lists), Epochs: 1, LearningRate: s.Rate}
		return train.NewPreference(lists, s.table, settings, 0).Batch(0)
	}
	examples := make([]train.Example, len(lists))
	for i, list := range lists {
		examples[i] = train.Example{Input: list.Input, Doc: list.Docs[0]}
	}
	batch := train.Likelihood(examples, s.table)
	batch.Rate = s.Rate
	return batch
}

// train takes two steps on the first batch, warms up on a whole one, and then times steps until the budget is spent.
func (s worker) train() (r result, err error) {
	optimiser := train.Optimiser{Policy: s.policy, Clip: s.Clip}
	for step := range 2 {
		values, err := optimiser.Step(step+1, s.batch(s.Batches.First))
		if err != nil {
			return r, err
		}
		r.Losses = append(r.Losses, values[run.Loss])
	}
	if _, err := optimiser.Step(3, s.batch(s.Batches.Random[0])); err != nil {
		return r, err
	}
	err = s.profiled(func() error {
		began := time.Now()
		for step := 0; step < s.Least || time.Since(began).Seconds() < s.Budget; step++ {
			start := time.Now()
			if _, err := optimiser.Step(step+4, s.batch(s.Batches.Random[step%len(s.Batches.Random)])); err != nil {
				return err
			}
			r.Seconds = append(r.Seconds, time.Since(start).Seconds()/float64(s.BatchSize))
		}
		return nil
	})
	for step := range r.Seconds {
		r.Cost = r.Cost.plus(stepCost(s.policy, s.Batches.Random[step%len(s.Batches.Random)]), 1/float64(len(r.Seconds)*s.BatchSize))
	}
	return r, err
}

// reference fills in the batches' reference log-probabilities, which both sides are then given.
func (s worker) reference() (result, error) {
	for _, lists := range slices.Concat([][]train.List{s.Batches.First}, s.Batches.Random, s.Batches.Grouped) {
		scores, err := train.Score(context.Background(), s.policy, lists, nil)
		if err != nil {
			return result{}, err
		}
		for i := range lists {
			lists[i].Reference = scores[i]
		}
	}
	return result{Batches: s.Batches}, nil
}

// trainWeights takes one SFT step on each batch, at a rate that falls to zero, and saves the model.
func (s worker) trainWeights(options t5.Options) (err error) {
	var model *t5.Model
	if s.Start == "" {
		model, err = t5.New(baseShape(), options, 0)
	} else {
		model, err = t5.Load(s.Start, options)
	}
	if err == nil && s.Vocabulary > model.Vocabulary {
		err = model.Grow(s.Vocabulary, 0)
	}
	if err != nil {
		return err
	}
	model.Dropout, s.policy.Model = 0, model
	optimiser := train.Optimiser{Policy: s.policy, Clip: s.Clip}
	for step, lists := range s.Batches.Random {
		batch := s.batch(lists)
		batch.Rate *= 1 - float64(step)/float64(len(s.Batches.Random))
		values, err := optimiser.Step(step+1, batch)
		if err != nil {
			return err
		}
		if (step+1)%50 == 0 {
			fmt.Fprintf(os.Stderr, "  step %d of %d: loss %.3f\n", step+1, len(s.Batches.Random), values[run.Loss])
		}
	}
	return model.Save(s.Weights)
}

func baseShape() t5.Config {
	shape := t5.Small()
	shape.Width, shape.Heads, shape.FeedForward, shape.Layers, shape.DecoderLayers = 768, 12, 3072, 12, 12
	return shape
}
