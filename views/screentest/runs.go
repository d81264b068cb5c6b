package screentest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/views"
)

// Settings returns the tiny preset's settings, with all that the panes show pinned down.
func Settings(assignments ...string) config.Config {
	c, err := config.Preset("tiny")
	if err == nil {
		c, err = c.With("docid.kind=tu", "model.start=random", "ddro.beta=0.4", "ddro.objective=pairwise", "ddro.negatives=6", "ddro.learning_rate=5e-5", "ddro.anchor=0",
			"ddro.steps=0", "ddro.teacher=", "ddro.negatives_from=bm25", "sft.batch=512", "sft.learning_rate=5e-4")
	}
	if err == nil {
		c, err = c.With(assignments...)
	}
	if err != nil {
		panic(err)
	}
	return c
}

// Made makes up a run that has taken step of total steps, with Settings and some assignments. Its
// ID is its label and "-id". Over all its steps dev MRR@10 would go from start to end.
func Made(label string, kind run.Kind, step, total int, start, end float64, assignments ...string) views.Run {
	h := &run.History{
		Run:  &run.Run{ID: label + "-id", Manifest: run.Manifest{Name: label, Kind: kind, Settings: Settings(assignments...)}},
		Step: step, Total: total, State: run.Running, Series: map[string][]run.Point{},
		Elapsed: time.Duration(step) * 50 * time.Millisecond, StepsPerSecond: 20,
	}
	if kind != run.SFT {
		h.Run.Parent = "sft-id"
	}
	switch step {
	case total:
		h.State = run.Done
	case 0:
		h.State = run.Queued
		return views.Run{History: h, Label: label}
	}
	noise := rand.New(rand.NewPCG(1, uint64(len(label))))
	for at := 0; at <= step; at++ {
		x := float64(at) / float64(total)
		log := func(name string, v float64) {
			h.Series[name] = append(h.Series[name], run.Point{Step: at, Value: math.Round(v*1e7) / 1e7})
		}
		if at%(total/10) == 0 && (at > 0 || kind != run.SFT || h.Run.Settings.Model.FromContent()) {
			mrr := start + (end-start)*x*(3-2*x)
			log(run.DevMRR, mrr)
			log(run.DevR1, mrr-0.08)
			log(run.DevR10, mrr+0.15)
			if kind != run.SFT {
				log(run.DevKL, x*0.05/h.Run.Settings.DDRO.Beta)
			}
		}
		if at == 0 {
			continue
		}
		log(run.Loss, 0.3+1/(0.5+4*x)+0.1*noise.Float64())
		log(run.LearningRate, 5e-4*(1-x))
		log(run.GradientNorm, 1+noise.Float64())
		log(run.Speed, 4000)
		log(run.Memory, 420)
		if kind == run.DDRO {
			log(run.RelevantReward, 0.1*x)
			log(run.NegativeReward, -0.6*x)
			log(run.RelevantLogProb, -1+0.25*x)
			log(run.NegativeLogProb, -5-1.5*x)
			log(run.Margin, 0.7*x)
			log(run.RewardAccuracy, 0.5+0.4*x)
			log(run.RankingAccuracy, 0.85+0.05*x)
		}
	}
	return views.Run{History: h, Label: label, Saved: true}
}

// Keep marks a run's dev check at some step as that of its best checkpoint.
func Keep(r views.Run, step int) {
	for _, check := range r.Series[run.DevMRR] {
		if check.Step == step {
			r.Series[run.BestMRR] = []run.Point{check}
		}
	}
}

// Trial makes up a trial of 100 steps at a β, from the SFT run of Trained.
func Trial(beta float64, step int, end float64, assignments ...string) views.Run {
	r := Made(fmt.Sprintf("beta-%g", beta), run.DDRO, step, 100, 0.7, end, append(assignments, fmt.Sprintf("ddro.beta=%g", beta))...)
	r.Run.Trial = true
	return r
}

// World returns an open workspace with these runs.
func World(runs ...views.Run) *views.World {
	views.AssignInks(runs)
	return &views.World{Open: true, Config: Settings(), Hardware: "cpu bf16", Runs: runs, Baselines: []string{"bm25"}}
}

// Trained returns a workspace with a finished SFT, DDRO and control, and then more runs.
func Trained(more ...views.Run) *views.World {
	control := Made("control", run.Control, 100, 100, 0.7, 0.716)
	control.Run.Matches = "ddro-id"
	return World(append([]views.Run{Made("sft", run.SFT, 400, 400, 0.1, 0.7), Made("ddro", run.DDRO, 100, 100, 0.7, 0.724), control}, more...)...)
}
