package cli

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// scratch lasts for all the tests.
var scratch string

func TestMain(m *testing.M) {
	flag.Parse()
	var err error
	scratch, err = os.MkdirTemp("", "ddro-cli-")
	if err != nil {
		panic(err)
	}
	status := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

const kitchen = "testdata/kitchen"

// minute trains on the kitchen's twelve documents in a moment, and stops SFT while there is more to learn.
// It names its whole recipe, so that the figures that tests expect do not move with the preset.
var minute = []string{
	"device=cpu", "threads=1", "precision=fp32", "model.width=16", "model.heads=2", "model.feed_forward=16", "model.words=100",
	"docid.kind=branch", "model.start=content", "model.trains=all", "sft.epsilon=1e-4", "sft.masking=0.4",
	"ddro.beta=0.4", "ddro.objective=residual", "ddro.negatives_from=reference", "ddro.negatives=8", "ddro.teacher=terms",
	"ddro.teacher_queries=10", "ddro.masking=0", "ddro.clip=0",
	"pseudo.per_document=20", "sft.batch=16", "sft.learning_rate=5e-3", "sft.embedding_learning_rate=3e-2",
	"sft.indexing_epochs=1", "sft.pseudo_epochs=1", "sft.query_epochs=1",
	"ddro.steps=20", "ddro.batch=32", "ddro.learning_rate=1e-3", "ddro.anchor=1", "ddro.pair_filter=0", "control.learning_rate=2e-3", "train.dev_checks=4",
}

type result struct {
	status         int
	stdout, stderr string
}

func (r result) String() string {
	return fmt.Sprintf("status %d\nstdout:\n%s\nstderr:\n%s", r.status, r.stdout, r.stderr)
}

// ddro runs a command in this process.
func ddro(args ...string) result {
	var stdout, stderr bytes.Buffer
	status := execute(args, &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func succeed(t testing.TB, args ...string) result {
	t.Helper()
	r := ddro(args...)
	if r.status != 0 {
		t.Fatalf("ddro %q: %v", args, r)
	}
	return r
}

// fail expects a status, and some words on stderr.
func fail(t testing.TB, status int, words string, args ...string) {
	t.Helper()
	if r := ddro(args...); r.status != status || !strings.Contains(r.stderr, words) || r.stdout != "" {
		t.Errorf("ddro %q: want status %d and %q, got %v", args, status, words, r)
	}
}

func decode[T any](t testing.TB, args ...string) (value T) {
	t.Helper()
	ok(t, json.Unmarshal([]byte(succeed(t, append(args, "--json")...).stdout), &value))
	return value
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, words := range wanted {
		if !strings.Contains(text, words) {
			t.Errorf("no %q in:\n%s", words, text)
		}
	}
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	ok(t, err)
	return string(data)
}

func write(t testing.TB, path, content string) string {
	t.Helper()
	ok(t, os.MkdirAll(filepath.Dir(path), 0o777))
	ok(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func copyOf(t testing.TB, dir string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "copy")
	ok(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}

func initArgs(dir, data string, set ...string) []string {
	args := []string{"init", dir, "--data", data}
	for _, assignment := range slices.Concat(minute, set) {
		args = append(args, "--set", assignment)
	}
	return args
}

func workspace(t testing.TB, data string, set ...string) string {
	t.Helper()
	dir := t.TempDir()
	succeed(t, initArgs(dir, data, set...)...)
	return dir
}

var trainOnce = sync.OnceValue(func() result {
	dir := filepath.Join(scratch, "trained")
	if r := ddro(initArgs(dir, kitchen)...); r.status != 0 {
		return r
	}
	return ddro("-C", dir, "train")
})

// trainedWorkspace is the caller's own copy of one.
func trainedWorkspace(t testing.TB) string {
	t.Helper()
	if r := trainOnce(); r.status != 0 {
		t.Fatal(r)
	}
	return copyOf(t, filepath.Join(scratch, "trained"))
}

var buildOnce = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Join(scratch, "ddro"), "ddro").CombinedOutput()
})

// binary is the real program.
func binary(t testing.TB) string {
	t.Helper()
	if output, err := buildOnce(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return filepath.Join(scratch, "ddro")
}
