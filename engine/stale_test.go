package engine

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"ddro/engine/corpus"
	"ddro/engine/run"
)

func TestALoadedModelRanksByTodaysSearchSettings(t *testing.T) {
	w := moons(t)
	trial(t, w)
	orFail(t, w.Configure("search.beams=1"))
	rankings, err := w.Rankings(t.Context(), "ddro", corpus.Dev, nil)
	orFail(t, err)
	if len(rankings["dev1"]) != 1 {
		t.Errorf("one beam gave %v", rankings["dev1"])
	}
}

// Where the policy starts as the reference that was scored, the first pairwise loss is ln 2.
func TestAReferenceTrainedAgainIsScoredAgain(t *testing.T) {
	w := moons(t, append(pairwise, "model.start=random", "model.dropout=0.5", "sft.learning_rate=0.01", "sft.batch=4")...)
	trial(t, w)
	orFail(t, os.RemoveAll(w.dir.Path("runs")))
	h := trial(t, reopened(t, w.Dir(), "train.micro_batch=1")) // the same IDs, with other dropout masks
	if loss := h.Series[run.Loss][0].Value; math.Abs(loss-math.Ln2) > 1e-5 {
		t.Errorf("the first loss is %v", loss)
	}
}

func TestDocidsThatACheckpointLearntAreNeverMadeAgain(t *testing.T) {
	w := moons(t)
	trial(t, w)
	orFail(t, os.RemoveAll(w.dir.Path("prepared")))
	w = reopened(t, w.Dir())
	waiting, err := w.Trial("ddro.beta=0.2")
	orFail(t, err)
	for _, system := range []string{"sft", waiting.ID, ""} {
		_, err := w.Index(t.Context(), system)
		refused(t, err, "is missing", "restore it")
	}
}

func TestAWorkspaceMovesWithTheDataInsideIt(t *testing.T) {
	before, after := filepath.Join(t.TempDir(), "w"), filepath.Join(t.TempDir(), "w")
	orFail(t, os.CopyFS(filepath.Join(before, "data"), os.DirFS("../app/cli/testdata/kitchen")))
	_, err := Init(before, InitOptions{Data: filepath.Join(before, "data")})
	orFail(t, err)
	orFail(t, os.Rename(before, after))
	if got := reopened(t, after).Corpus().Len(); got != 12 {
		t.Errorf("got %d documents", got)
	}
}

func TestAWrongMetricOrDocumentIsRefused(t *testing.T) {
	w := moons(t)
	_, err := w.Evaluate(t.Context(), EvalOptions{OverSeeds: true, Baselines: []string{BM25}, Metric: "fame@10"})
	refused(t, err, "unknown metric")
	_, err = w.Examples(t.Context(), w.Corpus().Len())
	refused(t, err, "no document")
}
