package engine

import (
	"errors"
	"slices"
	"testing"

	"ddro/engine/run"
)

func labels(t *testing.T, w *Workspace) (names []string) {
	runs, err := w.Runs()
	orFail(t, err)
	for _, r := range runs {
		names = append(names, w.Label(r))
	}
	slices.Sort(names)
	return names
}

func TestLabelsFollowTodaysSettings(t *testing.T) {
	w := moons(t, pairwise...)
	_, err := w.Pipeline()
	orFail(t, err)
	trial, err := w.Trial("ddro.beta=0.2")
	orFail(t, err)
	_, err = w.Trial("seed=1", "ddro.objective=softmax")
	orFail(t, err)
	if got, want := labels(t, w), []string{"beta-0.2", "beta-0.4-seed-1-objective-softmax", "control", "ddro", "sft", "sft-seed-1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	orFail(t, w.Configure("ddro.beta=0.2"))
	runs, err := w.Pipeline()
	orFail(t, err)
	if runs[1].ID != trial.ID || w.Label(trial) != "ddro" {
		t.Errorf("the trial %s did not become today's run, %s", trial.ID, runs[1].ID)
	}
	if alias, err := w.Run("beta-0.2"); err != nil || alias.ID != trial.ID {
		t.Errorf("beta-0.2 is %v, %v", alias, err)
	}
	if got := labels(t, w); !slices.Contains(got, "beta-0.4") || !slices.Contains(got, "control-beta-0.4") {
		t.Errorf("got %q", got)
	}
}

func TestOnlyWhatShapesARunMakesANewOne(t *testing.T) {
	w := moons(t)
	before, err := w.Pipeline()
	orFail(t, err)
	for setting, kept := range map[string]int{
		"threads=2": 3, "precision=bf16": 3, "search.beams=3": 3, "train.micro_batch=1": 3, "docid.parts=4": 3,
		"control.learning_rate=0.01": 2, "ddro.anchor=1.23": 1, "bm25.k1=2": 1, "sft.masking=0.123": 0, "seed=7": 0,
	} {
		after, err := reopened(t, w.Dir(), setting).Pipeline()
		orFail(t, err)
		for i, r := range after {
			if same := r.ID == before[i].ID; same != (i < kept) {
				t.Errorf("with %s, %s became %s", setting, before[i].ID, r.ID)
			}
		}
	}
	_, err = reopened(t, w.Dir(), "sft.batch=9").Run("sft")
	refused(t, err, "sft.batch")
	if !errors.Is(err, ErrNoCheckpoint) {
		t.Errorf("got %v", err)
	}
}

func TestPQReusesATrainedTURun(t *testing.T) {
	w := moons(t, "docid.kind=tu", "docid.parts=2", "docid.codes=2")
	_, err := trainedPipeline(t, w)
	orFail(t, err)
	tu, err := w.Run("sft")
	orFail(t, err)

	w = reopened(t, w.Dir(), "docid.kind=pq")
	var trained []string
	runs, err := w.Pipeline()
	orFail(t, err)
	orFail(t, w.Training().Train(t.Context(), runs, func(r *run.Run, e run.Event) {
		if e.Kind == run.Finished {
			trained = append(trained, w.Label(r))
		}
	}))
	if !slices.Equal(trained, []string{"sft", "ddro", "control"}) || w.Label(tu) != "tu-sft" {
		t.Errorf("trained %q, and the TU run is %s", trained, w.Label(tu))
	}
	answer, err := w.Search(t.Context(), "ddro", "moon", w.SearchOptions("ddro"))
	orFail(t, err)
	if len(answer.Results) != w.Corpus().Len() {
		t.Errorf("got %v", answer.Results)
	}
}

func TestStoppingARunTakesThoseThatWaitForItOutOfTheQueue(t *testing.T) {
	w := moons(t)
	runs, err := w.Pipeline()
	orFail(t, err)
	expect := func(want ...run.State) {
		t.Helper()
		for i, r := range runs {
			if got := w.catalog.State(r); got != want[i] {
				t.Errorf("%s is %v, want %v", r.ID, got, want[i])
			}
		}
	}
	orFail(t, w.Training().Stop(runs[1]))
	expect(run.Queued, run.Halted, run.Halted)
	orFail(t, w.Training().TrainQueue(t.Context(), nil))
	expect(run.Done, run.Halted, run.Halted)
	orFail(t, w.Training().Queue(runs[2]))
	orFail(t, w.Training().TrainQueue(t.Context(), nil))
	expect(run.Done, run.Done, run.Done)

	short, err := w.Estimate("ddro.steps=10")
	orFail(t, err)
	if long, _ := w.Estimate("ddro.steps=1000"); short <= 0 || long <= short {
		t.Errorf("10 steps are put at %v, and 1,000 at %v", short, long)
	}
}
