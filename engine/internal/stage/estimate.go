package stage

import (
	"cmp"
	"slices"
	"time"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/trainset"
	"ddro/engine/run"
)

// Estimate says how long a Trial with these assignments would train, going by the newest finished
// DDRO run from today's reference, or else by that reference's own speed. It is 0 while there is neither.
func (p *Planner) Estimate(assignments ...string) (time.Duration, error) {
	c, err := p.Today().With(assignments...)
	if err != nil {
		return 0, err
	}
	reference, err := p.Catalog.Run("sft")
	if err != nil {
		return 0, nil
	}
	runs, _ := p.Catalog.Runs()
	for _, r := range slices.Backward(append([]*run.Run{reference}, runs...)) {
		if r != reference && (r.Kind != run.DDRO || r.Parent != reference.ID) {
			continue
		}
		if h, err := r.History(); err == nil && h.State == run.Done && len(h.Series[run.Speed]) > 0 {
			return p.scaleTime(h, c), nil
		}
	}
	return 0, nil
}

// scaleTime splits a run's time into steps and dev checks, and scales each to other settings.
func (p *Planner) scaleTime(h *run.History, c config.Config) time.Duration {
	old, speeds := h.Run.Settings, h.Series[run.Speed]
	batch, spent := float64(old.DDRO.Batch), h.Elapsed
	if h.Run.Kind == run.SFT {
		batch, spent = float64(old.SFT.Batch), h.Elapsed-h.Setup // a trial makes no docids and no start
	} else if trainset.Draws(old.DDRO) {
		steps, queries := p.drawn(old.DDRO)
		batch = queries / steps * float64(min(old.DDRO.Negatives, p.Corpus.Len()-1))
	}
	stepping := 0.0
	for _, speed := range speeds {
		stepping += batch / speed.Value
	}
	checked := func(kind run.Kind, c config.Config) float64 {
		return float64(max(1, c.Train.DevChecks*len(evaluate.DevSample(p.Corpus, kind, c))))
	}
	checking := max(0, spent.Seconds()-stepping) * checked(run.DDRO, c) / checked(h.Run.Kind, old)
	seconds := stepping*p.workBeside(h, batch*float64(len(speeds)), c.DDRO) + checking
	return time.Duration(seconds * float64(time.Second))
}

// workBeside gives the work of a trial's steps, as a multiple of those of a run that took some examples or pairs.
func (p *Planner) workBeside(h *run.History, examples float64, c config.DDRO) float64 {
	old := h.Run.Settings.DDRO
	if !trainset.Draws(c) {
		pairs := func(c config.DDRO) float64 { return float64(p.pool(c) * c.Negatives * c.Epochs) }
		switch {
		case c.Steps > 0:
			return float64(c.Steps*c.Batch) / examples
		case h.Run.Kind == run.DDRO && old.Steps == 0:
			return pairs(c) / pairs(old) // the pair filter keeps the same share
		}
		return pairs(c) / examples
	}
	// A drawn list costs by its query, which the model reads once for all its pairs.
	steps, queries := p.drawn(c)
	if h.Run.Kind == run.SFT {
		const besideAnExample = 2.5 // the reference is sampled, and scores the list
		return besideAnExample * queries / examples
	}
	// Part of a step is the optimiser's, and the same for any batch.
	oldQueries := examples / float64(min(old.Negatives, p.Corpus.Len()-1))
	return (queries/oldQueries + steps/float64(h.Total)) / 2
}

// pool counts the queries that a preference stage learns from.
func (p *Planner) pool(c config.DDRO) int {
	queries := len(p.Corpus.Split(corpus.Train))
	if c.Teacher != "" {
		queries += c.TeacherQueries * p.Corpus.Len()
	}
	return max(1, queries)
}

// drawn counts the steps of a stage whose lists are drawn, and the queries of them all.
func (p *Planner) drawn(c config.DDRO) (steps, queries float64) {
	perEpoch := trainset.StepsPerEpoch(c, p.pool(c))
	steps = float64(cmp.Or(c.Steps, c.Epochs*perEpoch))
	return steps, steps * float64(p.pool(c)) / float64(perEpoch)
}
