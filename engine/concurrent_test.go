package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"time"

	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/engine/search"
)

// withSFT is a workspace whose SFT run is trained.
func withSFT(t *testing.T) (*Workspace, *run.Run) {
	w := moons(t)
	runs, err := w.Pipeline()
	orFail(t, err)
	orFail(t, w.Training().Train(t.Context(), runs[:1], nil))
	return w, runs[0]
}

func searchIce(ctx context.Context, w *Workspace, system string) ([]search.Result, error) {
	answer, err := w.Search(ctx, system, "ice", w.SearchOptions(system))
	return answer.Results, err
}

// together runs tasks at once, and waits for them all.
func together(tasks ...func()) {
	var group sync.WaitGroup
	for _, task := range tasks {
		group.Go(task)
	}
	group.Wait()
}

// thrice makes a task of a call that must succeed each time.
func thrice(t *testing.T, call func() error) func() {
	return func() {
		for range 3 {
			if err := call(); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestConcurrentSearchesSeeOneWholeCheckpointOrTheNext(t *testing.T) {
	w, sft := withSFT(t)
	tuned, err := w.Trial("seed=1", "ddro.steps=1")
	orFail(t, err)
	other, err := w.Run(tuned.Parent)
	orFail(t, err)
	orFail(t, w.Training().Train(t.Context(), []*run.Run{other}, nil))

	var weights []string
	var answers [][]search.Result
	for _, r := range []*run.Run{sft, other} {
		copied := filepath.Join(t.TempDir(), "checkpoint")
		orFail(t, os.CopyFS(copied, os.DirFS(bestOf(t, r))))
		results, err := searchIce(t.Context(), w, r.ID)
		orFail(t, err)
		weights, answers = append(weights, copied), append(answers, results)
	}
	if reflect.DeepEqual(answers[0], answers[1]) {
		t.Fatal("the two checkpoints cannot be told apart")
	}

	searching := thrice(t, func() error {
		got, err := searchIce(t.Context(), w, "sft")
		if err == nil && !reflect.DeepEqual(got, answers[0]) && !reflect.DeepEqual(got, answers[1]) {
			return fmt.Errorf("neither checkpoint gives %v", got)
		}
		return err
	})
	evaluating := thrice(t, func() error {
		_, err := w.Evaluate(t.Context(), EvalOptions{Systems: []string{"sft"}})
		return err
	})
	turn, err := sft.Begin()
	orFail(t, err)
	step := 100
	saving := thrice(t, func() error { // the third save deletes the checkpoint that the searches began with
		step++
		return turn.Save(step, true, func(dir string) error { return os.CopyFS(dir, os.DirFS(weights[step%2])) })
	})
	for range 5 {
		together(searching, saving, searching, evaluating)
		if got, err := searchIce(t.Context(), w, "sft"); err != nil || !reflect.DeepEqual(got, answers[step%2]) {
			t.Errorf("after step %d was saved: %v, %v", step, got, err)
		}
	}
	orFail(t, turn.Close())
}

func TestConcurrentReloadsLeaveNoStaleRanking(t *testing.T) {
	w, _ := withSFT(t)
	for round := range 6 {
		beams := 1 + round%3
		together(
			thrice(t, func() error { _, err := searchIce(t.Context(), w, "sft"); return err }),
			thrice(t, func() error { _, err := searchIce(t.Context(), w, BM25); return err }),
			thrice(t, func() error { return w.Configure(fmt.Sprint("search.beams=", beams), fmt.Sprint("bm25.k1=", 1+round)) }),
			thrice(t, func() error { _, err := w.Rankings(t.Context(), "sft", corpus.Dev, nil); return err }),
			thrice(t, func() error { return w.Configure() }),
		)
		// A beam finishes as many docids as its width.
		if rankings, err := w.Rankings(t.Context(), "sft", corpus.Dev, nil); err != nil || len(rankings["dev1"]) != beams {
			t.Errorf("%d beams gave %v, %v", beams, rankings["dev1"], err)
		}
	}
}

func TestConcurrentCallsEndCleanlyWhenTheWorkspaceCloses(t *testing.T) {
	w, _ := withSFT(t)
	ctx := t.Context()
	calls := []func() error{
		func() error { _, err := searchIce(ctx, w, "sft"); return err },
		func() error { _, err := searchIce(ctx, w, BM25); return err },
		func() error { _, err := w.Explain(ctx, "sft", "ice", 0, w.SearchOptions("sft")); return err },
		func() error { _, err := w.Evaluate(ctx, EvalOptions{Systems: []string{"sft", BM25}}); return err },
		func() error { _, err := w.Examples(ctx, 1); return err },
		func() error { _, err := w.Estimate(); return err },
	}
	var begun sync.WaitGroup
	begun.Add(len(calls))
	closing := thrice(t, func() error { begun.Wait(); return w.Close() })
	tasks := []func(){closing, closing}
	for i, call := range calls {
		tasks = append(tasks, func() {
			err := call()
			begun.Done()
			for err == nil {
				time.Sleep(time.Millisecond) // or on one core the quick calls would starve the others
				err = call()
			}
			if !errors.Is(err, ErrClosed) && !errors.Is(err, context.Canceled) {
				t.Errorf("call %d: %v", i, err)
			}
		})
	}
	together(tasks...)
	for i, call := range calls {
		if err := call(); !errors.Is(err, ErrClosed) {
			t.Errorf("after Close, call %d gives %v", i, err)
		}
	}
}

func TestConcurrentCloseHasTrainingSaveAndStop(t *testing.T) {
	w := moons(t, "sft.query_epochs=10000")
	runs, err := w.Pipeline()
	orFail(t, err)
	stepped, ended := make(chan struct{}), make(chan error, 1)
	signal := sync.OnceFunc(func() { close(stepped) })
	go func() {
		defer signal()
		ended <- w.Training().Train(t.Context(), runs[:1], func(_ *run.Run, e run.Event) {
			if e.Kind == run.Stepped {
				signal()
			}
		})
	}()
	<-stepped
	orFail(t, w.Close())
	if _, saved := runs[0].Latest(); !saved {
		t.Error("Close returned before the run was saved")
	}
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("training ended with %v", err)
	}
}
