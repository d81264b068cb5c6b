package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"ddro/engine/diagnosis"
	"ddro/engine/run"
)

// withComet trains SFT on the moons from the pretrained T5, and gives the workspace after a document has been added.
func withComet(t *testing.T) *Workspace {
	t.Helper()
	w := moons(t, "model.start=random", "model.trains=all", "model.base="+pretrained, "sft.learning_rate=0.01", "pseudo.per_document=8")
	runs, err := w.Pipeline()
	orFail(t, err)
	orFail(t, w.Training().Train(t.Context(), runs[:1], nil))
	return addComet(t, w)
}

func addComet(t *testing.T, w *Workspace) *Workspace {
	t.Helper()
	file := filepath.Join(w.dir.Resolve(w.Config().Data.Path), "corpus.jsonl")
	whole, err := os.ReadFile(file)
	orFail(t, err)
	orFail(t, os.WriteFile(file, append(whole, `{"_id": "D4", "title": "Comet", "text": "A comet is ice with a tail."}`+"\n"...), 0o666))
	return reopened(t, w.Dir())
}

func TestAnUpdateResumes(t *testing.T) {
	broken := withComet(t)
	copied := filepath.Join(t.TempDir(), "copy")
	orFail(t, os.CopyFS(copied, os.DirFS(broken.Dir())))
	update := func(ctx context.Context, w *Workspace, observe func(*run.Run, run.Event)) (*run.Run, error) {
		runs, err := w.Updating().Plan()
		orFail(t, err)
		return runs[0], w.Training().Train(ctx, runs, observe)
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped, err := update(ctx, broken, func(_ *run.Run, e run.Event) {
		if e.Kind == run.Stepped && e.Step == 2 {
			stop()
		}
	})
	if sft, _ := broken.Run("sft"); !errors.Is(err, context.Canceled) || sft.ID != stopped.Updates {
		t.Fatalf("the update ended with %v, and sft is %s", err, sft.ID)
	}

	var weights []string
	for _, w := range []*Workspace{broken, reopened(t, copied)} {
		r, err := update(t.Context(), w, nil)
		orFail(t, err)
		if w.Label(r) != "sft" || r.ID != stopped.ID {
			t.Errorf("%s is called %s", r.ID, w.Label(r))
		}
		data, err := os.ReadFile(filepath.Join(bestOf(t, r), "model.safetensors"))
		orFail(t, err)
		weights = append(weights, string(data))
	}
	if weights[0] != weights[1] {
		t.Error("the weights are not those of an unbroken update")
	}

	// A pretrained model is taught as any other is, here about the new document.
	taught, err := broken.Teaching().Teach(t.Context(), "sft", []diagnosis.Feedback{{Query: "lakes of methane", Doc: "D4"}}, nil)
	orFail(t, err)
	if !taught.Lessons[0].Met {
		t.Errorf("got %+v", taught)
	}
}
