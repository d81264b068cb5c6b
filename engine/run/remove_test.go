package run

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestARunInTrainingIsNotRemoved(t *testing.T) {
	r := newRun(t)
	attempt := must(r.Begin())
	if err := Remove(r); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v", err)
	}
	do(t, attempt.Close(), Remove(r))
	if left := namesIn(filepath.Dir(r.Dir)); left != "" {
		t.Errorf("%s is left", left)
	}
}

func TestATrainerLeavesADeletedRunAndItsSuccessorAlone(t *testing.T) {
	r := newRun(t)
	runs, write := filepath.Dir(r.Dir), func(string) error { return nil }
	attempt := must(r.Begin())
	do(t, os.RemoveAll(runs))
	if err := attempt.Save(1, true, write); !errors.Is(err, ErrDeleted) || exists(runs) {
		t.Errorf("got %v, and runs/ exists: %v", err, exists(runs))
	}
	successor := must(must(Create(runs, r.Manifest, "ab12")).Begin())
	if err := attempt.Save(1, true, write); !errors.Is(err, ErrDeleted) {
		t.Errorf("got %v", err)
	}
	do(t, attempt.Close())
	if got := r.State(); got != Running {
		t.Errorf("the successor is %v", got)
	}
	do(t, successor.Close())
}

func TestAFolderWithoutAManifestIsNoRunAndIsKept(t *testing.T) {
	r := newRun(t)
	runs := filepath.Dir(r.Dir)
	do(t, os.Rename(ManifestPath(r.Dir), r.path("weights")))
	if listed, err := List(runs); len(listed) != 0 || err != nil {
		t.Errorf("got %v, %v", listed, err)
	}
	must(Create(runs, r.Manifest, "ab12"))
	if listed, kept := must(List(runs)), must(filepath.Glob(runs+"/*/weights")); len(listed) != 1 || len(kept) != 1 {
		t.Errorf("listed %v, and kept %v", listed, kept)
	}
}
