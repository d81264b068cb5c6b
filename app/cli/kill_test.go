package cli

import (
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"testing"
	"time"

	"ddro/engine/run"
)

var kills = flag.Int("kills", 6, "how many times to kill the trainer")

// lasting gives each stage about this many steps, so that there is time to interrupt it. Dropout
// makes the random state matter.
const lastingSteps = 100

var lasting = []string{"sft.pseudo_epochs=7", "ddro.steps=100", "model.dropout=0.1", "precision=auto"}

// unbroken is a workspace with those settings that was trained in one go.
func unbroken(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(scratch, "unbroken")
	if _, err := os.Stat(dir); err != nil {
		succeed(t, initArgs(dir, kitchen, lasting...)...)
		succeed(t, "-C", dir, "train")
	}
	return dir
}

// halfWritten counts the files of a checkpoint that is being written, or is −1 if none is. Old
// checkpoints are moved to such folders to be deleted, and are told apart by their age.
func halfWritten(r *run.Run, since time.Time) int {
	folders, _ := filepath.Glob(filepath.Join(r.Dir, "checkpoints", ".tmp-*"))
	for _, folder := range folders {
		if info, err := os.Stat(filepath.Join(folder, "trainer.json")); err == nil && !info.ModTime().Before(since) {
			files, _ := os.ReadDir(folder)
			return len(files)
		}
	}
	return -1
}

// strike starts a trainer and kills it near a step of a stage. It reports whether that came off, and
// whether it left half a checkpoint.
func strike(t *testing.T, dir, stage string, step, way int, random *rand.Rand) (killed, inside bool) {
	t.Helper()
	delay, files := time.Duration(random.IntN(2000))*time.Microsecond, 1+random.IntN(5)
	p := start(t, binary(t), "-C", dir, "train")
	if !p.until(reached(dir, stage, step)) {
		if r := p.end(nil); r.status != 0 {
			t.Fatal(r)
		}
		return false, false
	}
	r := runNamed(dir, stage)
	before, _ := r.Latest()
	since := time.Time{}
	if info, err := os.Stat(filepath.Join(before.Dir, "trainer.json")); err == nil {
		since = info.ModTime().Add(time.Nanosecond)
	}
	// Steps this quick never meet the timer, so SIGTERM is what prompts a checkpoint.
	switch way {
	case 0: // in the middle of a step
		time.Sleep(delay)
	case 1: // inside a checkpoint's write
		_ = p.Process.Signal(syscall.SIGTERM)
		p.until(func() bool { return halfWritten(r, since) >= files })
	case 2: // just after one, before the run is put in order
		_ = p.Process.Signal(syscall.SIGTERM)
		p.until(func() bool { latest, _ := r.Latest(); return latest != before })
	}
	return p.end(os.Kill).status == -1, halfWritten(r, since) >= 0
}

func TestKillsLeaveTheWeightsOfAnUnbrokenRun(t *testing.T) {
	reference := unbroken(t)
	random := rand.New(rand.NewPCG(7, 7))
	byStage, total, insideWrites := map[string]int{}, 0, 0
	// A trainer may outrun a kill, so there are as many rounds as it takes.
	for round := 0; total < *kills || insideWrites == 0 || len(byStage) < len(stages); round++ {
		if round > *kills+10 {
			t.Fatalf("only %d kills came off, %d inside a write", total, insideWrites)
		}
		dir := workspace(t, kitchen, lasting...)
		for i, stage := range stages {
			steps := []int{random.IntN(lastingSteps * 3 / 4), random.IntN(lastingSteps * 3 / 4)}
			if round%3 == i {
				steps[0] = 0 // while it prepares
			}
			for j, step := range slices.Sorted(slices.Values(steps)) {
				killed, inside := strike(t, dir, stage, step, (round+2*i+j)%3, random)
				if killed {
					byStage[stage], total = byStage[stage]+1, total+1
				}
				if killed && inside {
					insideWrites++
				}
			}
		}
		if r := start(t, binary(t), "-C", dir, "train").end(nil); r.status != 0 {
			t.Fatal(r)
		}
		sameWeights(t, weights(t, dir, stages...), weights(t, reference, stages...))
		for _, stage := range stages {
			sameCurves(t, runNamed(dir, stage), runNamed(reference, stage))
			onlyNamedCheckpoints(t, runNamed(dir, stage))
		}
	}
	t.Logf("%d kills survived, %d of them inside a checkpoint's write; by stage: %v", total, insideWrites, byStage)
}

func sameCurves(t *testing.T, got, want *run.Run) {
	t.Helper()
	a, err := got.History()
	ok(t, err)
	b, err := want.History()
	ok(t, err)
	for _, series := range []string{run.Loss, run.DevMRR} {
		if len(a.Series[series]) == 0 || !reflect.DeepEqual(a.Series[series], b.Series[series]) {
			t.Errorf("%s of %s:\n got %v\nwant %v", series, got.ID, a.Series[series], b.Series[series])
		}
	}
}

// onlyNamedCheckpoints holds that old and half-written ones are gone.
func onlyNamedCheckpoints(t *testing.T, r *run.Run) {
	t.Helper()
	best, _ := r.Best()
	latest, _ := r.Latest()
	want := map[string]bool{"best": true, "latest": true, filepath.Base(best.Dir): true, filepath.Base(latest.Dir): true}
	entries, err := os.ReadDir(filepath.Join(r.Dir, "checkpoints"))
	ok(t, err)
	for _, entry := range entries {
		if !want[entry.Name()] {
			t.Errorf("%s keeps %s beside %v", r.ID, entry.Name(), slices.Sorted(maps.Keys(want)))
		}
	}
}
