package run

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"ddro/engine/config"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func do(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one with %q", err, words)
	}
}

func newRun(t testing.TB) *Run {
	return must(Create(t.TempDir(), Manifest{Name: "sft", Kind: SFT}, "ab12"))
}

func namesIn(dir string) string {
	var names []string
	for _, entry := range must(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

func TestAManifestComesBackAsWritten(t *testing.T) {
	m := Manifest{
		Name: "β-0.2", Kind: Control, Parent: "sft-1", Matches: "ddro-2", Trial: true, Docids: "tu-3",
		Key: "k", Learnt: "learnt-4.txt", Retired: []string{"ddro.old=1"}, Inputs: map[string]string{"pseudo.file": "5"},
		Created:  time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC),
		Settings: must(must(config.Preset("tiny")).With("search.beams=exact", "pseudo.prompt=a\n\"b\"")),
	}
	m.Data.Documents, m.Data.Test = "d", "t"
	runs := filepath.Join(t.TempDir(), "runs")
	if r := must(Create(runs, m, "ff")); r.ID != "β-0.2-ff" || !reflect.DeepEqual(r.Manifest, m) {
		t.Errorf("got %+v", r)
	}
	if again := must(Create(runs, Manifest{Name: m.Name, Kind: SFT}, "ff")); !reflect.DeepEqual(again.Manifest, m) {
		t.Errorf("the run was overwritten: %+v", again)
	}
}

func TestRacingCreatorsGetOneRun(t *testing.T) {
	runs := t.TempDir()
	var made [8]*Run
	var group sync.WaitGroup
	for i := range made {
		group.Go(func() {
			made[i] = must(Create(runs, Manifest{Name: "a", Kind: SFT, Settings: config.Config{Seed: i}}, "1"))
		})
	}
	group.Wait()
	for _, r := range made {
		if !reflect.DeepEqual(r.Manifest, made[0].Manifest) || namesIn(runs) != "a-1" {
			t.Fatalf("seeds %d and %d, in %s", r.Settings.Seed, made[0].Settings.Seed, namesIn(runs))
		}
	}
}

func TestNoNameLeavesTheFolder(t *testing.T) {
	root := t.TempDir()
	runs := filepath.Join(root, "runs")
	for _, name := range []string{"..", "../x", "a/b", `a\b`, ".hidden", "a\x00", "a\n", "\x1b[2J", "\xff"} {
		_, asName := Create(runs, Manifest{Name: name, Kind: SFT}, "1")
		_, asHash := Create(runs, Manifest{Name: "a", Kind: SFT}, name)
		_, asDocids := Create(runs, Manifest{Name: "a", Kind: SFT, Docids: name}, "1")
		if asName == nil || asHash == nil || asDocids == nil || namesIn(root) != "" {
			t.Errorf("%q was accepted", name)
		}
	}
	_, err := Create(runs, Manifest{Name: strings.Repeat("a", 101), Kind: SFT}, "1")
	wantError(t, err, "the limit is 100")
}

func TestListReportsUnreadableRunsAndKeepsTheRest(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	if none, err := List(runs); none != nil || err != nil {
		t.Errorf("no folder gave %v, %v", none, err)
	}
	for i, name := range []string{"z", "newer", "torn", "a"} {
		must(Create(runs, Manifest{Name: name, Kind: SFT, Created: time.Unix(int64(i), 0)}, "1"))
	}
	do(t, os.WriteFile(filepath.Join(runs, "newer-1", manifestFile), []byte("format = 3\nname = [1]"), 0o600),
		os.WriteFile(filepath.Join(runs, "torn-1", manifestFile), []byte("format = 1\nname = \"to"), 0o600),
		os.WriteFile(filepath.Join(runs, "notes.txt"), nil, 0o600), os.Mkdir(filepath.Join(runs, ".tmp-x"), 0o700))
	listed, err := List(runs)
	if len(listed) != 2 || listed[0].ID != "z-1" || listed[1].ID != "a-1" {
		t.Errorf("listed %v", listed)
	}
	wantError(t, err, "newer-1/run.toml has format 3")
	wantError(t, err, "torn-1/run.toml is damaged")
	if strings.Count(err.Error(), "\n") != 1 {
		t.Errorf("want two problems, got %v", err)
	}
}

// The files under testdata/format1 must never be edited: every release has to read them.
func TestFormatOneStillOpens(t *testing.T) {
	r := must(Open("testdata/format1/ddro-0a1b2c3d"))
	want := config.Config{Preset: "tiny", DDRO: config.DDRO{Beta: 0.2}, Search: config.Search{Beams: config.Exact}}
	if r.Settings != want || r.Kind != DDRO || r.Parent != "sft-99887766" || r.Data.Dev != "c3" {
		t.Errorf("got %+v", r.Manifest)
	}
	h := must(r.History())
	best, _ := r.Best()
	if h.State != Done || h.Step != 2 || len(h.Notes) != 0 || len(h.Series[Loss]) != 2 || h.Elapsed != 4*time.Second || best.Step != 2 {
		t.Errorf("got %+v and %+v", h, best)
	}
}
