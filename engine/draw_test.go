package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/corpus"
	"ddro/engine/exchange"
	"ddro/engine/internal/models"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/trainset"
	"ddro/engine/policy"
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/train"
	"ddro/eval"
)

// drawn is a preference stage of six steps over two epochs, with every kind of randomness.
var drawn = []string{
	"ddro.negatives_from=reference", "ddro.negatives=4", "ddro.masking=0.3", "ddro.teacher=terms", "ddro.teacher_queries=2",
	"ddro.objective=residual", "ddro.batch=80", "ddro.epochs=2", "train.dev_checks=2",
}

// preferencesOf gives today's preference stage with a teacher, and the SFT run's model as its reference.
func preferencesOf(t *testing.T, w *Workspace, teacher retriever.Retriever) (*trainset.Preferences, policy.Policy) {
	t.Helper()
	c, sft := w.Config(), trainedSFT(t, w).Run
	docids, err := w.systems.modelOf(sft).Docids(t.Context(), nil)
	orFail(t, err)
	load := func() (*t5.Model, error) {
		return models.Load(bestOf(t, sft), docids, c, t5.Options{Device: tensor.CPU, Precision: tensor.Float32, Trainable: true})
	}
	model, err := load()
	orFail(t, err)
	t.Cleanup(model.Close)
	p := &trainset.Preferences{Dir: w.dir, Corpus: w.corpus, Settings: c, Docids: docids, Teacher: teacher, Reference: trainset.Reference{Key: sft.ID, Load: load, Score: train.Score}}
	return p, models.Policy(model, docids, c)
}

func TestDrawnRunsResumeExactly(t *testing.T) {
	// Each attempt is stopped after some steps, while later ones are being drawn.
	finish := func(steps int) (outcome []string) {
		w := byDefault(t, gazetteer(20), drawn...)
		trainedSFT(t, w)
		for err := context.Canceled; err != nil; {
			runs, planning := w.Pipeline()
			orFail(t, planning)
			ctx, cancel := context.WithCancel(t.Context())
			err = w.Training().Train(ctx, runs, func(_ *run.Run, e run.Event) {
				if e.Kind == run.Stepped && e.Step%steps == 0 {
					cancel()
				}
			})
			cancel()
			if !errors.Is(err, context.Canceled) {
				orFail(t, err)
			}
		}
		for _, name := range []string{"ddro", "control"} {
			h := historyOf(t, w, name)
			last, _ := h.Run.Latest()
			weights, err := os.ReadFile(filepath.Join(last.Dir, "model.safetensors"))
			if err != nil || len(h.Series[run.Loss]) != 6 {
				t.Fatalf("%s has the losses %v: %v", name, h.Series[run.Loss], err)
			}
			outcome = append(outcome, fmt.Sprint(name, h.Series[run.Loss], h.Series[run.DevMRR]), string(weights))
		}
		return outcome
	}
	want := finish(100)
	for _, steps := range []int{1, 4} {
		if got := finish(steps); !slices.Equal(got, want) {
			t.Errorf("stopped every %d steps, the weights or the curves differ:\n%s\n%s\n%s\n%s", steps, got[0], want[0], got[2], want[2])
		}
	}
}

// A watched teacher counts the times that it is asked.
type watched struct {
	retriever.Retriever
	asked int
}

func (w *watched) Retrieve(ctx context.Context, queries []corpus.Query, depth int, report progress.Reporter) (eval.Run, error) {
	w.asked++
	return w.Retriever.Retrieve(ctx, queries, depth, report)
}

func (w *watched) Score(ctx context.Context, query corpus.Query, docs []int) ([]float64, error) {
	w.asked++
	return w.Retriever.Score(ctx, query, docs)
}

func TestTheControlHasTheSameQueriesAndNoTeacher(t *testing.T) {
	w := byDefault(t, gazetteer(20), drawn...)
	terms, err := w.systems.named(retriever.Terms)
	orFail(t, err)
	controls := &watched{Retriever: terms}
	forControl, reference := preferencesOf(t, w, controls)
	forDDRO, _ := preferencesOf(t, w, terms)
	control, err := forControl.Draw()
	orFail(t, err)
	ddro, err := forDDRO.Draw()
	orFail(t, err)
	inputs := map[string]bool{}
	for step := range 6 {
		lists, err := ddro.Lists(t.Context(), reference, step)
		orFail(t, err)
		examples := control.Examples(step)
		if !slices.EqualFunc(lists, examples, func(l train.List, e train.Example) bool { return slices.Equal(l.Input, e.Input) && l.Docs[0] == e.Doc }) {
			t.Fatalf("at step %d, DDRO has %v, and the control %v", step, lists, examples)
		}
		for _, example := range examples {
			inputs[fmt.Sprint(example.Input)] = true
		}
	}
	// Without fresh noise, the second epoch would repeat the first's 60 queries.
	if controls.asked > 0 || len(inputs) < 100 {
		t.Errorf("the control asked the teacher %d times, and had %d different queries", controls.asked, len(inputs))
	}

	var curves [2][2][]run.Point // by teacher: DDRO's losses, and its control's
	for i, teacher := range []string{"terms", "bm25"} {
		h := trial(t, w, "ddro.teacher="+teacher)
		r, err := w.Control(h.Run)
		orFail(t, err)
		curves[i] = [2][]run.Point{h.Series[run.Loss], historyOf(t, w, r.ID).Series[run.Loss]}
	}
	if slices.Equal(curves[0][0], curves[1][0]) || !slices.Equal(curves[0][1], curves[1][1]) {
		t.Errorf("another teacher should change DDRO alone: %v", curves)
	}
}

// A list of seven is graded 3, 2, 1, 1, 0, 0, 0. That is 17 pairs, of which the first document is in 6.
func TestATeachersListCountsAsThePairsThatAreTrained(t *testing.T) {
	var rows string
	for query := range 10 {
		for rank := range 7 {
			rows += fmt.Sprintf("train%d Q0 d%d %d %d x\n", query, (query+rank)%10, rank+1, 9-rank)
		}
	}
	w := byDefault(t, gazetteer(10), "ddro.teacher="+scratchFile(t, "teacher.run", rows), "ddro.negatives_from=random",
		"ddro.negatives=6", "ddro.pair_filter=0", "ddro.batch=30", "ddro.epochs=1", "ddro.steps=0")
	// Each of the ten queries has six judged pairs besides.
	for objective, pairs := range map[string]int{"pairwise": 6, "softmax": 6, "residual": 6, "lambda": 17} {
		if h, want := trial(t, w, "ddro.objective="+objective), (10*(pairs+6)+29)/30; h.Step != want {
			t.Errorf("%s took %d steps, want %d", objective, h.Step, want)
		}
	}
}

// The teacher of a weighing objective sets its targets. Where the policy is the reference, soft's loss is
// ln 2 whatever they are, and residual's is the teacher's own: far under the ln 5 of one that knows nothing.
func TestARunFileOrAnotherRunCanTeach(t *testing.T) {
	w := byDefault(t, gazetteer(20), drawn...)
	sft := trainedSFT(t, w).Run
	queries := slices.Concat(w.TeacherQueries(), w.Corpus().Split(corpus.Train))
	var rows strings.Builder
	for _, query := range queries { // too short to score every sampled document
		doc := query.Best()[0]
		fmt.Fprintf(&rows, "%s Q0 d%d 1 8 x\n%[1]s Q0 d%[3]d 2 2 x\n", query.ID, doc, (doc+1)%20)
	}
	for _, teacher := range []string{scratchFile(t, "teacher.run", rows.String()), sft.ID} {
		soft := trial(t, w, "ddro.teacher="+teacher, "ddro.objective=soft").Series[run.Loss]
		if len(soft) != 6 || math.Abs(soft[0].Value-math.Ln2) > 1e-4 || soft[5].Value >= math.Ln2 {
			t.Errorf("%s: soft's losses are %v", teacher, soft)
		}
		residual := trial(t, w, "ddro.teacher="+teacher, "ddro.objective=residual").Series[run.Loss]
		if len(residual) != 6 || residual[0].Value > math.Log(5)/2 {
			t.Errorf("%s: residual's losses are %v", teacher, residual)
		}
	}
}

func TestARunThatWasImportedAsTermsKeepsItsName(t *testing.T) {
	w := moons(t)
	_, err := Import(t.Context(), w.Dir(), exchange.ImportOptions{Source: scratchFile(t, "terms.trec", "dev1 Q0 D3 1 7 theirs\n"), Name: "terms"})
	orFail(t, err)
	rankings, err := reopened(t, w.Dir()).Rankings(t.Context(), "terms", corpus.Dev, nil)
	if err != nil || len(rankings) != 1 || rankings["dev1"][0].Doc != "D3" {
		t.Errorf("got %v, %v", rankings, err)
	}
}

// 60 queries fit one batch, so a step is no longer for a larger one.
func TestTheEstimateOfDrawnListsGoesByTheirQueries(t *testing.T) {
	w := byDefault(t, gazetteer(20), append(drawn, "ddro.batch=240")...)
	trainedSFT(t, w)
	for range 2 { // going by SFT's speed, and then by a trial's
		usual, err := w.Estimate()
		orFail(t, err)
		larger, _ := w.Estimate("ddro.batch=2400")
		fixed, _ := w.Estimate("ddro.batch=2400", "ddro.steps=2")
		longer, _ := w.Estimate("ddro.epochs=20")
		if usual <= 0 || larger != usual || fixed != usual || longer <= usual {
			t.Errorf("the estimate is %v; with a larger batch %v, or by steps %v; with more epochs %v", usual, larger, fixed, longer)
		}
		trial(t, w)
	}
}
