package engine

import (
	"fmt"
	"math"
	"testing"

	"ddro/engine/corpus"
	"ddro/engine/progress"
	"ddro/engine/run"
)

// pairwise is the paper's preference stage, on lists that are made once.
var pairwise = []string{"ddro.objective=pairwise", "ddro.negatives_from=bm25", "ddro.anchor=0"}

func trial(t *testing.T, w *Workspace, set ...string) *run.History {
	t.Helper()
	r, err := w.Trial(set...)
	orFail(t, err)
	control, err := w.Control(r)
	orFail(t, err)
	orFail(t, w.Training().Train(t.Context(), []*run.Run{control}, nil))
	h, err := r.History()
	orFail(t, err)
	if matched, err := control.History(); err != nil || matched.Step != h.Step {
		t.Errorf("the control took %d steps to DDRO's %d: %v", matched.Step, h.Step, err)
	}
	return h
}

// With a batch of one pair a list is a step, so the steps count the lists. Whatever their source, the
// policy starts as the reference, where the pairwise loss is ln 2.
func TestEverySourceOfPreferences(t *testing.T) {
	w := moons(t, append(pairwise, "ddro.negatives=6", "ddro.steps=0", "ddro.batch=1", "ddro.epochs=1", "ddro.teacher_queries=2")...)
	fresh := w.TeacherQueries()
	var rankings string
	for _, id := range []string{fresh[0].ID, fresh[len(fresh)-1].ID, "train1", "dev1", "test2"} {
		rankings += fmt.Sprintf("%s Q0 D2 1 2.0 x\n%[1]s Q0 D1 2 1.0 x\n", id)
	}
	for lists, sets := range map[int][][]string{
		3: {{"ddro.negatives_from=bm25"}, {"ddro.negatives_from=beam"}, {"ddro.negatives_from=random"}},
		1: {{"ddro.negatives_from=triples", "ddro.triples=" + scratchFile(t, "t.tsv", "train1\tD1\tD2\ndev1\tD1\tD2\n")}},
		6: {{"ddro.teacher=" + scratchFile(t, "teacher.run", rankings)}}, // dev and test are never taught
	} {
		for _, set := range sets {
			if h := trial(t, w, set...); h.Step != lists || math.Abs(h.Series[run.Loss][0].Value-math.Ln2) > 1e-5 {
				t.Errorf("%v took %d steps, want %d, from a loss of %v", set, h.Step, lists, h.Series[run.Loss][0].Value)
			}
		}
	}
}

func TestWithNoPairLeftTheRunIsItsReference(t *testing.T) {
	w := moons(t, append(pairwise, "model.start=random", "sft.query_epochs=40", "sft.masking=0", "sft.learning_rate=0.01")...)
	h := trial(t, w, "ddro.pair_filter=0.001")
	if best, saved := h.Run.Best(); h.Step != 0 || !saved || best.Step != 0 || len(h.Notes) == 0 {
		t.Errorf("it took %d steps, kept %v, and noted %v", h.Step, best, h.Notes)
	}
}

func TestEvaluationAgreesWithTheDevCheckAndNeedsNoModel(t *testing.T) {
	w := moons(t)
	h := trial(t, w)
	ranking := func(p progress.Update) { t.Errorf("it reports %q", p.Task) }
	report, err := reopened(t, w.Dir()).Evaluate(t.Context(), EvalOptions{Systems: []string{"ddro"}, Split: corpus.Dev, Progress: ranking})
	orFail(t, err)
	if checked, _ := h.Best(); report.Systems[0].Metrics["MRR@10"] != checked.Value {
		t.Errorf("evaluation gives %v, and the check gave %v", report.Systems[0].Metrics, checked.Value)
	}
}
