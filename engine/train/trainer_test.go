package train_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ddro/engine/config"
	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/t5/t5test"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
	"ddro/engine/train"
)

// A bench stands in for a run's folder, and remembers what its trainers logged and saved.
type bench struct {
	fixture
	t      *testing.T
	events []run.Event
	latest string // folder
	saved  []int  // steps
	best   []int
}

func newBench(t *testing.T) *bench {
	tensortest.NoLeaks(t)
	return &bench{fixture: readFixture(t), t: t}
}

// sft takes 12 steps in two stages, with every kind of randomness.
func (f fixture) sft() train.Task {
	var examples []train.Example
	for doc, tokens := range f.Docids[:12] {
		examples = append(examples, train.Example{Input: slices.Concat(tokens, tokens), Doc: int32(doc)})
	}
	sources := train.Sources{Indexing: []train.Source{train.Docids(f.table, 16)}, Queries: []train.Source{train.Fixed("query", examples, 16)}}
	return train.NewSFT(sources, f.table, config.SFT{Order: "staged", IndexingEpochs: 2, QueryEpochs: 2, Batch: 10, LearningRate: 0.01, Warmup: 2, Masking: 0.2}, 1)
}

// trainer resumes from the latest checkpoint if there is one. Its dev checks give the values in turn.
func (b *bench) trainer(task train.Task, dev ...map[string]float64) *train.Trainer {
	dir := t5test.Dir(b.Variant)
	if b.latest != "" {
		dir = b.latest
	}
	trainer := &train.Trainer{
		Optimiser: train.Optimiser{Policy: policy.Policy{Model: t5test.Load(b.t, dir, tensor.Float32, true), Trie: b.trie, Renormalised: true}, Seed: 1, Decay: 0.01, Clip: 1},
		Task:      task,
		Settings:  config.Train{DevChecks: 4, CheckpointSeconds: 3600},
		Watch:     train.Watch{Documents: 40, DevQueries: 1000},
		Log:       func(event run.Event) error { b.events = append(b.events, event); return nil },
		Save: func(step int, best bool, write func(string) error) error {
			b.latest, b.saved = b.t.TempDir(), append(b.saved, step)
			if best {
				b.best = append(b.best, step)
			}
			return write(b.latest)
		},
	}
	b.t.Cleanup(trainer.Close)
	trainer.Check = func(ctx context.Context) (map[string]float64, error) {
		if ctx.Err() != nil || len(dev) == 0 {
			return nil, ctx.Err()
		}
		return dev[trainer.Step()*4/train.Steps(task)], nil
	}
	if b.latest != "" {
		tensortest.Must(b.t, trainer.Resume(b.latest))
	}
	return trainer
}

// mrrs are dev's values at step 0 and after each quarter.
func mrrs(values ...float64) (dev []map[string]float64) {
	for _, value := range values {
		dev = append(dev, map[string]float64{run.DevMRR: value})
	}
	return dev
}

func withLosses(dev []map[string]float64, losses ...float64) []map[string]float64 {
	for i, loss := range losses {
		dev[i][run.DevLoss] = loss
	}
	return dev
}

func (b *bench) series(kind run.EventKind, name string) (values []float64) {
	for _, event := range b.events {
		if event.Kind == kind {
			values = append(values, event.Values[name])
		}
	}
	return values
}

// notes checks that exactly these notes were logged, each known by a phrase.
func (b *bench) notes(phrases ...string) {
	b.t.Helper()
	var notes []string
	for _, event := range b.events {
		if event.Kind == run.Noted {
			notes = append(notes, event.Text)
		}
	}
	if !slices.EqualFunc(notes, phrases, strings.Contains) {
		b.t.Errorf("noted %q, want %q", notes, phrases)
	}
}

func TestResumeIsExact(t *testing.T) {
	if tensortest.Device(t) >= tensor.CUDA {
		t.Skip("a GPU adds in no fixed order")
	}
	for name, task := range map[string]func(fixture) train.Task{
		"sft": fixture.sft,
		"ddro": func(f fixture) train.Task {
			return train.NewPreference(f.Lists, f.table, config.DDRO{Beta: 0.4, Objective: "pairwise", Batch: 4, Epochs: 1, Steps: 12, LearningRate: 0.01}, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			// Each attempt is interrupted `every` steps, which may be just as a dev check falls due.
			finish := func(every int) (*bench, []float32) {
				b := newBench(t)
				for {
					ctx, cancel := context.WithCancel(t.Context())
					trainer := b.trainer(task(b.fixture), mrrs(0.4, 0.5, 0.7, 0.6, 0.65)...)
					trainer.Policy.Model.Dropout, trainer.Continues = 0.1, name == "ddro"
					log := trainer.Log
					trainer.Log = func(event run.Event) error {
						if event.Kind == run.Stepped && event.Step%every == 0 {
							cancel()
						}
						return log(event)
					}
					err := trainer.Run(ctx)
					cancel()
					if !errors.Is(err, context.Canceled) {
						tensortest.Must(t, err)
						return b, t5test.Weights(t, t5test.Load(t, b.latest, tensor.Float32, false)).Flat()
					}
				}
			}
			unbroken, want := finish(100)
			for _, every := range []int{1, 5} {
				broken, got := finish(every)
				tensortest.Near(t, fmt.Sprint("weights, broken every ", every), got, want, 0)
				if !slices.Equal(broken.best, unbroken.best) ||
					!slices.Equal(broken.series(run.Stepped, run.Loss), unbroken.series(run.Stepped, run.Loss)) ||
					!slices.Equal(broken.series(run.Checked, run.DevMRR), unbroken.series(run.Checked, run.DevMRR)) {
					t.Errorf("broken every %d steps, the run has another history:\n%v\n%v", every, broken.events, unbroken.events)
				}
			}
		})
	}
}

// The stop comes while the trainer waits for the lists of its sixth step.
func TestAStopWhileDrawingLosesNoStep(t *testing.T) {
	b := newBench(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	fifth := make(chan struct{})
	draw := func(step int) ([]train.List, error) {
		if step == 5 {
			<-fifth
			cancel()
		}
		return b.Lists, ctx.Err()
	}
	trainer := b.trainer(train.NewDrawnPreference(12, draw, b.table, config.DDRO{Beta: 0.4, Objective: "pairwise", Epochs: 1, LearningRate: 0.01}))
	trainer.Settings.DevChecks = 1
	trainer.Log = func(event run.Event) error {
		if event.Kind == run.Stepped && event.Step == 5 {
			close(fifth)
		}
		return nil
	}
	if err := trainer.Run(ctx); !errors.Is(err, context.Canceled) || !slices.Equal(b.saved, []int{5}) {
		t.Errorf("it saved the steps %v, and ended with %v", b.saved, err)
	}
}

func TestBestCheckpoint(t *testing.T) {
	for name, c := range map[string]struct {
		continues bool
		dev       []map[string]float64
		best      int
		notes     []string
	}{
		"a peak":                 {false, mrrs(0.9, 0.3, 0.6, 0.5, 0.55), 6, nil},
		"a tie":                  {false, mrrs(0, 1, 1, 1, 0.9), 9, nil},
		"a tie, with dev losses": {true, withLosses(mrrs(1, 1, 1, 1, 1), 0.7, 0.5, 0.4, 0.45, 0.6), 6, nil},
		"an early dip":           {true, mrrs(0.9, 0.89, 0.9, 0.9, 0.91), 12, nil},
		"step 0 of a reference":  {true, mrrs(0.9, 0.899, 0.6, 0.5, 0.89), 0, []string{"below the reference's: 0.600 against 0.900"}},
		"no dev queries":         {true, nil, 12, nil},
		"chance":                 {false, mrrs(0, 0.01, 0.07, 0.08, 0.06), 9, []string{"at chance: dev MRR@10 is 0.070, not clearly above the 0.073"}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			trainer := b.trainer(b.sft(), c.dev...)
			trainer.Continues, trainer.Watch.Reference = c.continues, c.continues
			tensortest.Must(t, trainer.Run(t.Context()))
			if slices.Max(b.best) != c.best || slices.Max(b.saved) != 12 {
				t.Errorf("saved steps %v, of which %v as the best; want %d last among those, and step 12", b.saved, b.best, c.best)
			}
			b.notes(c.notes...)
		})
	}
}

func TestPatience(t *testing.T) {
	for patience, want := range map[int]int{0: 12, 1: 6, 2: 9, 3: 12} {
		b, dev := newBench(t), withLosses(mrrs(0.5, 0.5, 0.5, 0.5, 0.5), 0.7, 0.6, 0.65, 0.6, 0.5)
		trainer := b.trainer(b.preference("pairwise", 0, 12), dev...)
		trainer.Continues, trainer.Patience = true, patience
		tensortest.Must(t, trainer.Run(t.Context()))
		if trainer.Step() != want || slices.Max(b.saved) != want {
			t.Errorf("patience %d stopped at step %d and saved %v, want %d", patience, trainer.Step(), b.saved, want)
		}
		if want < 12 {
			b.notes("Stopped early")
		}
	}
}

// A rigged task has another loss from one step on.
type rigged struct {
	train.Task
	from int
	loss func(loss, logProbs *tensor.Tensor) *tensor.Tensor
}

func (r rigged) Batch(step int) train.Batch {
	batch := r.Task.Batch(step)
	if honest := batch.Loss; step >= r.from {
		batch.Loss = func(p policy.Policy, from, to int) (*tensor.Tensor, *tensor.Tensor) {
			loss, logProbs := honest(p, from, to)
			return r.loss(loss, logProbs), logProbs
		}
	}
	return batch
}

func TestNaNLeavesTheLastCheckpointWhole(t *testing.T) {
	b := newBench(t)
	trainer := b.trainer(rigged{b.sft(), 4, func(loss, _ *tensor.Tensor) *tensor.Tensor { return loss.Scale(math.NaN()) }})
	trainer.Settings.CheckpointSeconds = 0
	if err := trainer.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "not a number at step 5") {
		t.Errorf("got %v", err)
	}
	if !slices.Equal(b.saved, []int{1, 2, 3, 4}) {
		t.Errorf("saved steps %v, want each up to 4", b.saved)
	}
	tensortest.Must(t, b.trainer(b.sft()).Run(t.Context()))
}

func TestBothDocidsLosingProbabilityIsShownAndNoted(t *testing.T) {
	b := newBench(t)
	scores, err := train.Score(t.Context(), b.policy(t, "trie"), b.Lists, nil)
	tensortest.Must(t, err)
	for i := range b.Lists {
		b.Lists[i].Reference = scores[i]
	}
	trainer := b.trainer(rigged{b.preference("pairwise", 0, 30), 0, func(_, logProbs *tensor.Tensor) *tensor.Tensor { return logProbs.Total() }})
	trainer.Watch.Beta = 0.4
	tensortest.Must(t, trainer.Run(t.Context()))
	for _, name := range []string{run.RelevantLogProb, run.NegativeLogProb, run.RelevantReward, run.NegativeReward} {
		if curve := b.series(run.Stepped, name); curve[29] > curve[0]-0.1 {
			t.Errorf("%s went from %v to %v", name, curve[0], curve[29])
		}
	}
	b.notes("The relevant docid is losing probability, and so is the negative")
}

func TestAFullDiskEndsTheRun(t *testing.T) {
	b := newBench(t)
	trainer := b.trainer(b.sft())
	trainer.Save = func(int, bool, func(string) error) error { return syscall.ENOSPC }
	if err := trainer.Run(t.Context()); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestDamagedCheckpointIsNamed(t *testing.T) {
	half := func(data []byte) []byte { return data[:len(data)/2] }
	for _, c := range []struct {
		file, want string
		damage     func([]byte) []byte
	}{
		{"trainer.json", "unexpected end", half},
		{"trainer.json", "format 99", func([]byte) []byte { return []byte(`{"format": 99, "step": "of another type"}`) }},
		{"adamw-squares.safetensors", "truncated", half},
	} {
		b := newBench(t)
		trainer := b.trainer(rigged{b.sft(), 4, func(loss, _ *tensor.Tensor) *tensor.Tensor { return loss.Reshape(2) }})
		if trainer.Run(t.Context()) == nil {
			t.Fatal("a libtorch error did not end the run")
		}
		path := filepath.Join(b.latest, c.file)
		data, err := os.ReadFile(path)
		tensortest.Must(t, err)
		tensortest.Must(t, os.WriteFile(path, c.damage(data), 0o666))
		if err := trainer.Resume(b.latest); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s and %q", err, c.file, c.want)
		}
	}
}

func TestDropoutFollowsSeedAndStep(t *testing.T) {
	f := readFixture(t)
	batch := f.sft().Batch(0)
	loss := func(dropout float64, seed, step int) float64 {
		o := train.Optimiser{Policy: f.policy(t, "vocabulary"), Seed: seed}
		defer o.Close()
		o.Policy.Model.Dropout = dropout
		values, err := o.Step(step, batch)
		tensortest.Must(t, err)
		return values[run.Loss]
	}
	first := loss(0.3, 1, 1)
	if again := loss(0.3, 1, 1); math.Abs(again-first) > 1e-5 {
		t.Errorf("one seed and step gave losses %v and %v", first, again)
	}
	for what, other := range map[string]float64{"dropout": loss(0, 1, 1), "the seed": loss(0.3, 2, 1), "the step": loss(0.3, 1, 2)} {
		if math.Abs(other-first) < 1e-4 {
			t.Errorf("%s makes no difference", what)
		}
	}

	p := f.policy(t, "vocabulary")
	want, err := train.Score(t.Context(), p, f.Lists, nil)
	tensortest.Must(t, err)
	p.Model.Dropout = 0.3
	got, err := train.Score(t.Context(), p, f.Lists, nil)
	tensortest.Must(t, err)
	tensortest.Near(t, "scores outside training", slices.Concat(got...), slices.Concat(want...), 1e-5)
}

// Under trie scoring its docid is certain, so the decoder has nothing to read.
func TestOneDocumentTrains(t *testing.T) {
	f := readFixture(t).with(t, [][]int32{{5, 6, 1}})
	o := train.Optimiser{Policy: f.policy(t, "trie")}
	defer o.Close()
	values, err := o.Step(1, train.Likelihood([]train.Example{{Input: []int32{7, 1}}}, f.table))
	if err != nil || values[run.Loss] != 0 {
		t.Errorf("got %v, %v; want a loss of 0", values, err)
	}
}
