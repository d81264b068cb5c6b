package teach

import (
	"context"
	"math"
	"slices"

	"ddro/engine/config"
	"ddro/engine/policy"
	"ddro/engine/tensor"
	"ddro/engine/train"
)

const (
	// beta is low so that the loss still pulls when a document has tens of nats to gain.
	beta      = 0.1
	mostSteps = 150
	// Teaching ends after this many steps in which no further lesson was learnt.
	patience    = 60
	replayBatch = 96
	// The weight of a replayed query's drift beside a lesson's loss.
	replayWeight = 0.01
	// Replay and the restraint on common words weaken by this factor at each step, so that feedback wins in the end.
	fading = 0.93
)

// A fitting is one course of teaching.
type fitting struct {
	examiner
	policy, reference policy.Policy
	words             *words
	replay            []train.List
}

// run steps until every lesson is learnt, and leaves the model at the step that met the most.
func (f *fitting) run(ctx context.Context, progress func(met int)) (steps int, standings []standing, err error) {
	var bestRows []float32
	bestMerit := -1
	for step := 0; step <= mostSteps && step-steps <= patience; step++ {
		now, err := f.examine(ctx, f.policy)
		if err != nil {
			return 0, nil, err
		}
		met, settled := 0, 0
		for _, s := range now {
			if s.met {
				met++
			}
			if len(s.pending) == 0 {
				settled++
			}
		}
		progress(met)
		if merit := met*(len(now)+1) + settled; merit > bestMerit {
			bestMerit, bestRows, steps, standings = merit, slices.Clone(f.words.rows), step, now
		}
		if settled == len(now) {
			break
		}
		if err := f.step(ctx, step, now); err != nil {
			return 0, nil, err
		}
	}
	return steps, standings, f.words.set(bestRows)
}

func (f *fitting) step(ctx context.Context, step int, standings []standing) error {
	var pairs []train.List
	unsettled := 0.0
	for i, s := range standings {
		unsettled += min(1, float64(len(s.pending)))
		for _, pair := range s.pending {
			pairs = append(pairs, train.List{Input: f.lessons[i].input, Docs: []int32{int32(pair[0]), int32(pair[1])}, Grades: []int{1, 0}})
		}
	}
	if err := train.ScoreReference(ctx, f.reference, pairs, nil); err != nil {
		return err
	}
	settings := config.DDRO{Objective: "pairwise", Beta: beta, Epochs: 1}
	batch := train.NewDrawnPreference(1, func(int) ([]train.List, error) { return pairs, nil }, f.index.Table, settings).Batch(0)
	replayed := make([]train.List, min(replayBatch, len(f.replay)))
	for i := range replayed {
		replayed[i] = f.replay[(step*len(replayed)+i)%len(f.replay)]
	}
	restraint := math.Pow(fading, float64(step))
	err := tensor.Differentiate(func() error {
		mean, _ := batch.Loss(f.policy, 0, len(pairs))
		loss := mean.Scale(unsettled)
		if len(replayed) > 0 {
			weight := replayWeight * restraint * float64(len(f.replay)) / float64(len(replayed))
			loss = loss.Add(drift(f.policy, replayed).Scale(weight))
		}
		loss.Backward()
		return nil
	})
	if err != nil {
		return err
	}
	return f.words.step(restraint)
}
