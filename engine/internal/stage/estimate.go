package stage

import (
	"slices"
	"time"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/evaluate"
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
	batch := old.DDRO.Batch
	if h.Run.Kind == run.SFT {
		batch = old.SFT.Batch
	}
	stepping := 0.0
	for _, speed := range speeds {
		stepping += float64(batch) / speed.Value
	}
	perExample := stepping / float64(len(speeds)*batch)

	pairs := func(c config.Config) float64 {
		queries := len(p.Corpus.Split(corpus.Train))
		if c.DDRO.Teacher != "" {
			queries += c.DDRO.TeacherQueries * p.Corpus.Len()
		}
		return float64(max(1, queries) * c.DDRO.Negatives * c.DDRO.Epochs)
	}
	examples := pairs(c)
	switch {
	case c.DDRO.Steps > 0:
		examples = float64(c.DDRO.Steps * c.DDRO.Batch)
	case h.Run.Kind == run.DDRO && old.DDRO.Steps == 0:
		examples *= float64(h.Total*batch) / pairs(old) // the share that the pair filter keeps
	}

	checked := func(kind run.Kind, c config.Config) float64 {
		return float64(max(1, c.Train.DevChecks*len(evaluate.DevSample(p.Corpus, kind, c))))
	}
	checking := max(0, h.Elapsed.Seconds()-stepping) * checked(run.DDRO, c) / checked(h.Run.Kind, old)
	return time.Duration((examples*perExample + checking) * float64(time.Second))
}
