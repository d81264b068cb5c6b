package run

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var checkpointFiles = []string{"weights", "optimiser"}

func holding(content any) func(dir string) error {
	return func(dir string) (err error) {
		for _, name := range checkpointFiles {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), fmt.Append(nil, content), 0o600))
		}
		return err
	}
}

func holds(c Checkpoint, content any) error {
	for _, name := range checkpointFiles {
		if data, err := os.ReadFile(filepath.Join(c.Dir, name)); err != nil || string(data) != fmt.Sprint(content) {
			return errors.Join(fmt.Errorf("%s/%s holds %q, want %v", c.Dir, name, data, content), err)
		}
	}
	return nil
}

func wantPointers(t *testing.T, r *Run, inBest, inLatest any) {
	t.Helper()
	best, _ := r.Best()
	latest, _ := r.Latest()
	do(t, holds(best, inBest), holds(latest, inLatest))
}

func TestSaveKeepsOnlyBestAndLatest(t *testing.T) {
	r := newRun(t)
	if _, found := r.Latest(); found || !errors.Is(r.LoadBest(nil), ErrNoCheckpoint) {
		t.Error("a new run has a checkpoint")
	}
	// Left by a superseded attempt, by a kill, and by the user.
	for _, name := range []string{"30", ".tmp-x", "keep-me"} {
		do(t, os.MkdirAll(r.checkpointPath(name), 0o700), holding("old")(r.checkpointPath(name)))
	}
	a := must(r.Begin())
	do(t, a.Save(30, true, holding(30)), a.Save(40, false, holding(40)))
	inUse, _ := r.Latest()
	do(t, a.Save(50, false, holding(50)), holds(inUse, 40), a.Save(60, false, holding(60)))
	if exists(inUse.Dir) {
		t.Error("checkpoints pile up")
	}
	do(t, a.Close())
	wantPointers(t, r, 30, 60)
	if got := namesIn(r.path(checkpointsDir)); got != "30 60 best keep-me latest" {
		t.Errorf("left %s", got)
	}
}

func TestSavingAStepAgainSparesTheOneThatAPointerNames(t *testing.T) {
	r := newRun(t)
	a := must(r.Begin())
	do(t, a.Save(5, true, holding("first")), a.Save(5, false, holding("second")), a.Close())
	wantPointers(t, r, "first", "second")
}

func TestAFullDiskLeavesTheLastGoodState(t *testing.T) {
	r := newRun(t)
	a := must(r.Begin())
	do(t, a.Save(1, true, holding(1)))
	err := a.Save(2, true, func(dir string) error { return errors.Join(holding("half")(dir), syscall.ENOSPC) })
	wantError(t, err, "saving step 2 of run sft-ab12")
	if got := namesIn(r.path(checkpointsDir)); !errors.Is(err, syscall.ENOSPC) || got != "1 best latest" {
		t.Errorf("got %v, and left %s", err, got)
	}
	wantPointers(t, r, 1, 1)
	do(t, a.Close())
}

func TestLoadBestOutlastsPruning(t *testing.T) {
	r := newRun(t)
	a := must(r.Begin())
	do(t, a.Save(1, true, holding(1)))
	var tried []int
	do(t, r.LoadBest(func(c Checkpoint) error {
		tried = append(tried, c.Step)
		if c.Step == 1 {
			do(t, a.Save(2, true, holding(2)), a.Close())
		}
		return holds(c, c.Step)
	}))
	if fmt.Sprint(tried) != "[1 2]" {
		t.Errorf("tried %v", tried)
	}
	wantError(t, r.LoadBest(func(Checkpoint) error { return errors.New("truncated") }), "truncated")
}

func TestAnUnreadablePointerStopsTrainingAndCostsNothing(t *testing.T) {
	for text, want := range map[string]string{
		`{"format":1,"st`: "latest is damaged", `{"format":1,"step":1,"folder":"../.."}`: "latest is damaged", `{"format":2}`: "latest has format 2",
	} {
		r := newRun(t)
		a := must(r.Begin())
		do(t, a.Save(1, false, holding(1)), os.WriteFile(r.checkpointPath(latestPointer), []byte(text), 0o600))
		wantError(t, a.Close(), want)
		_, err := r.Begin()
		wantError(t, err, want)
		do(t, holds(Checkpoint{Dir: r.checkpointPath("1")}, 1))
	}
}

var kills = flag.Int("kills", 10, "how many times TestKillsAtRandomMoments kills its trainer")

const victimVariable = "DDRO_TEST_VICTIM"

func TestMain(m *testing.M) {
	if dir := os.Getenv(victimVariable); dir != "" {
		trainUntilKilled(must(Open(dir)))
		return
	}
	m.Run()
}

// trainUntilKilled spends most of its time in Save. It prints each step that it has saved.
func trainUntilKilled(r *Run) {
	a := must(r.Begin())
	latest, _ := r.Latest()
	must(0, a.Log(Event{Kind: Started, Step: latest.Step}))
	for step := latest.Step + 1; ; step++ {
		must(0, errors.Join(a.Log(stepped(step, float64(step))), a.Save(step, step%2 == 1, holding(step))))
		fmt.Println(step)
	}
}

func TestKillsAtRandomMoments(t *testing.T) {
	r := newRun(t)
	random := rand.New(rand.NewPCG(1, 2))
	for range *kills {
		trainer := exec.Command(must(os.Executable()))
		trainer.Env, trainer.Stderr = append(os.Environ(), victimVariable+"="+r.Dir), os.Stderr
		output := bufio.NewReader(must(trainer.StdoutPipe()))
		do(t, trainer.Start())
		saved := must(strconv.Atoi(strings.TrimSpace(must(output.ReadString('\n')))))
		wantState(t, r, Running)
		time.Sleep(time.Duration(random.Int64N(int64(20 * time.Millisecond))))
		do(t, trainer.Process.Kill())
		// The trainer is a zombie until Wait, as it is under a parent that is busy.
		eventually(t, func() bool { return must(r.History()).State == Died })
		_ = trainer.Wait()

		best, _ := r.Best()
		latest, _ := r.Latest()
		wantPointers(t, r, best.Step, latest.Step)
		if latest.Step < saved || best.Step < latest.Step-1 {
			t.Fatalf("step %d was saved, yet latest is %d and best %d", saved, latest.Step, best.Step)
		}
		h := must(r.History())
		if last, _ := h.Last(Loss); last.Step < latest.Step || len(h.Series[Loss]) != last.Step || len(h.Notes) > 0 {
			t.Fatalf("%d points up to step %d, latest %d, notes %v", len(h.Series[Loss]), last.Step, latest.Step, h.Notes)
		}
	}
	do(t, must(r.Begin()).Close())
	if left := namesIn(r.path(checkpointsDir)); len(strings.Fields(left)) > 4 {
		t.Errorf("left %s", left)
	}
}
