package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ddro/engine/run"
)

// underway is a trainer that is held still in the middle of a stage.
func underway(t *testing.T, data, stage string) (dir string, p *process) {
	t.Helper()
	for range 10 {
		dir = workspace(t, data, lasting...)
		p = start(t, binary(t), "-C", dir, "train")
		if p.until(reached(dir, stage, 5)) && p.Process.Signal(syscall.SIGSTOP) == nil && !reached(dir, stage, lastingSteps/2)() && reached(dir, stage, 5)() {
			return dir, p
		}
		p.end(os.Kill)
	}
	t.Fatal("the trainer always ran ahead")
	return "", nil
}

// interrupted is a workspace whose SFT run has saved and stopped.
func interrupted(t *testing.T, data string) (string, *run.Run, run.Checkpoint) {
	t.Helper()
	dir, p := underway(t, data, "sft")
	ok(t, p.Process.Signal(syscall.SIGTERM))
	p.end(syscall.SIGCONT)
	r := runNamed(dir, "sft")
	latest, saved := r.Latest()
	if !saved {
		t.Fatal("nothing was saved")
	}
	return dir, r, latest
}

func finishesUnharmed(t *testing.T, dir, stage string) result {
	t.Helper()
	r := succeed(t, "-C", dir, "train", "--run", stage)
	sameWeights(t, weights(t, dir, stage), weights(t, unbroken(t), stage))
	return r
}

func stillLatest(t *testing.T, r *run.Run, want run.Checkpoint) {
	t.Helper()
	if got, _ := r.Latest(); got != want {
		t.Errorf("the latest checkpoint went from %v to %v", want, got)
	}
}

func TestSignalsSaveTheVeryStep(t *testing.T) {
	for stage, signal := range map[string]os.Signal{"sft": syscall.SIGINT, "ddro": syscall.SIGTERM} {
		dir, p := underway(t, kitchen, stage)
		ok(t, p.Process.Signal(signal))
		r := p.end(syscall.SIGCONT)
		h, err := runNamed(dir, stage).History()
		ok(t, err)
		if latest, _ := h.Run.Latest(); r.status != 1 || h.State != run.Halted || latest.Step != h.Step {
			t.Errorf("%s is %s at step %d, and saved at %d: %v", stage, h.State, h.Step, latest.Step, r)
		}
		contains(t, r.stderr, fmt.Sprintf("%s: stopped at step %d", stage, h.Step), "the same command resumes it")
		contains(t, finishesUnharmed(t, dir, stage).stderr, fmt.Sprintf("%s: resuming from step %d", stage, h.Step))
	}
}

func TestFullDisk(t *testing.T) {
	dir, r, latest := interrupted(t, kitchen)
	model := len(read(t, latest.Dir, "model.safetensors"))
	// No file may pass a size: first the log meets it, and then a checkpoint does.
	for _, c := range []struct {
		size  int
		words string
	}{{len(read(t, r.Dir, "events.jsonl")) + 1024, "events.jsonl"}, {model - 1, "saving step"}} {
		limited := fmt.Sprintf(`ulimit -f %d && exec "$@"`, c.size/512)
		got := start(t, "sh", "-c", limited, "sh", binary(t), "-C", dir, "train").end(nil)
		contains(t, got.stderr, c.words, "file too large")
		if got.status != 1 {
			t.Error(got)
		}
		stillLatest(t, r, latest)
	}
	finishesUnharmed(t, dir, "sft")
}

func TestTruncatedCheckpoint(t *testing.T) {
	dir, r, latest := interrupted(t, kitchen)
	for _, name := range []string{"model.safetensors", "adamw-squares.safetensors", "trainer.json", "config.json"} {
		file := filepath.Join(latest.Dir, name)
		whole := read(t, file)
		write(t, file, whole[:len(whole)/2])
		got := start(t, binary(t), "-C", dir, "train").end(nil)
		contains(t, got.stderr, file, "is damaged", "ddro runs rm")
		if got.status != 1 {
			t.Error(got)
		}
		stillLatest(t, r, latest)
		write(t, file, whole)
	}
	finishesUnharmed(t, dir, "sft")
}

func TestHalfALineInTheLog(t *testing.T) {
	dir, r, _ := interrupted(t, kitchen)
	file := filepath.Join(r.Dir, "events.jsonl")
	write(t, file, read(t, file)+`{"format":1,"kind":"step`)
	finishesUnharmed(t, dir, "sft")
	sameCurves(t, r, runNamed(unbroken(t), "sft"))
}

func TestNaNLoss(t *testing.T) {
	dir, r, latest := interrupted(t, kitchen)
	ok(t, os.Remove(filepath.Join(latest.Dir, "checksums.json"))) // or the NaNs below would be refused as damage
	// Four bytes of 0xff are a NaN, and the next step carries it from AdamW's state into the weights.
	file := filepath.Join(latest.Dir, "adamw-means.safetensors")
	whole := read(t, file)
	write(t, file, whole[:len(whole)/2]+strings.Repeat("\xff", len(whole)-len(whole)/2))
	got := start(t, binary(t), "-C", dir, "train").end(nil)
	contains(t, got.stderr, "not a number", "learning rate")
	if got.status != 1 {
		t.Error(got)
	}
	stillLatest(t, r, latest)
	write(t, file, whole)
	finishesUnharmed(t, dir, "sft")
}

func TestSecondTrainer(t *testing.T) {
	dir, first := underway(t, kitchen, "ddro")
	second := start(t, binary(t), "-C", dir, "train").end(nil)
	contains(t, second.stderr, "already being trained", fmt.Sprint(first.Process.Pid))
	if second.status != 1 {
		t.Error(second)
	}
	succeed(t, "-C", dir, "search", "pasta")
	if r := first.end(syscall.SIGCONT); r.status != 0 {
		t.Fatal(r)
	}
	sameWeights(t, weights(t, dir, stages...), weights(t, unbroken(t), stages...))
}

func TestChangedData(t *testing.T) {
	data := copyOf(t, kitchen)
	dir, r, latest := interrupted(t, data)
	file := filepath.Join(data, "corpus.jsonl")
	whole := read(t, file)
	write(t, file, strings.Replace(whole, "wire loops", "steel wires", 1))
	fail(t, 1, "the documents have changed since "+r.ID, "-C", dir, "train", "--run", r.ID)
	contains(t, succeed(t, "-C", dir, "train", "--run", "sft").stderr, "The documents have changed since "+r.ID)
	stillLatest(t, r, latest)

	write(t, file, strings.ReplaceAll(whole, "\n", "\r\n"))
	contains(t, succeed(t, "-C", dir, "train", "--run", "sft").stderr, fmt.Sprint("resuming from step ", latest.Step))
}
