package cli

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ddro/engine"
	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/eval"
)

// oldAnswers is what the release that made a workspace said of it. tools/fixtures_workspaces.py records it.
type oldAnswers struct {
	Systems    []eval.System
	Searches   map[string]json.RawMessage // results, by a run's name and by its ID
	Unfinished *struct {
		Name           string
		From, To, Step int
		Loss           float64 // at Step, once it was resumed
	}
}

var oldWorkspaces = []string{"trials", "imported", "pq", "half-sft", "half-ddro", "lone-test", "sparse", "demo"}

func unpack(t *testing.T, name, dir string) string {
	t.Helper()
	archive, err := zip.OpenReader("testdata/format-1/" + name + ".zip")
	ok(t, err)
	ok(t, os.CopyFS(dir, archive))
	ok(t, archive.Close())
	return dir
}

func oldWorkspace(t *testing.T, name string) (dir string, said oldAnswers) {
	t.Helper()
	dir = unpack(t, name, t.TempDir())
	ok(t, json.Unmarshal([]byte(read(t, dir, "answers.json")), &said))
	return dir, said
}

func runIDs(t *testing.T, dir string) []string {
	t.Helper()
	manifests, err := fs.Glob(os.DirFS(dir), "runs/*/run.toml")
	ok(t, err)
	return manifests
}

func answersAsBefore(t *testing.T, dir string, said oldAnswers) {
	t.Helper()
	for name, results := range said.Searches {
		var was ranking
		ok(t, json.Unmarshal(results, &was.Results))
		is := decode[ranking](t, "-C", dir, "search", "how to drain pasta", "--run", name, "-k", "3")
		if !slices.Equal(is.docs(), was.docs()) || math.Abs(is.Results[0].Score-was.Results[0].Score) > 1e-3 {
			t.Errorf("%s ranks %+v, and ranked %+v", name, is.Results, was.Results)
		}
	}
	report := decode[eval.Report](t, "-C", dir, "eval", "--split", "test")
	if !slices.EqualFunc(report.Systems, said.Systems, func(a, b eval.System) bool {
		// The old figures of a model count the queries that it learnt, and BM25 has no stored state.
		comparable := report.LeftOut == 0 && a.Name != engine.BM25
		return a.Name == b.Name && reflect.DeepEqual(a.Step, b.Step) && (!comparable || math.Abs(a.Metrics["MRR@10"]-b.Metrics["MRR@10"]) < 2e-3)
	}) {
		t.Errorf("it scores %+v, and scored %+v", report.Systems, said.Systems)
	}
}

func retrainsNothing(t *testing.T, dir string, flags ...string) {
	t.Helper()
	before := runIDs(t, dir)
	contains(t, succeed(t, append([]string{"-C", dir, "train"}, flags...)...).stderr, "Already trained")
	if after := runIDs(t, dir); !slices.Equal(after, before) {
		t.Errorf("the runs were %v, and are %v", before, after)
	}
}

func TestWorkspacesOfFormat1(t *testing.T) {
	for _, name := range oldWorkspaces {
		t.Run(name, func(t *testing.T) {
			dir, said := oldWorkspace(t, name)
			before := runIDs(t, dir)
			answersAsBefore(t, dir, said)
			for _, file := range append(before, "ddro.toml") {
				contains(t, read(t, dir, file), "format = 2")
			}
			if want := said.Unfinished; want != nil {
				contains(t, succeed(t, "-C", dir, "train").stderr, fmt.Sprintf("%s: resuming from step %d ", want.Name, want.From))
				h, err := runNamed(dir, want.Name).History()
				ok(t, err)
				goesOn := slices.ContainsFunc(h.Series[run.Loss], func(p run.Point) bool { return p.Step == want.Step && math.Abs(p.Value-want.Loss) < 1e-3 })
				if h.Step != want.To || !goesOn {
					t.Errorf("want %+v, got the losses %v", want, h.Series[run.Loss])
				}
			}
			retrainsNothing(t, dir)
			if after := runIDs(t, dir); !slices.Equal(after, before) {
				t.Errorf("the runs were %v, and are %v", before, after)
			}
		})
	}
}

func TestOldTrialsAndImportsAreFoundAgain(t *testing.T) {
	dir, _ := oldWorkspace(t, "trials")
	retrainsNothing(t, dir, "--run", "ddro", "--set", "ddro.beta=0.2")
	contains(t, succeed(t, "-C", dir, "tune", "--beta", "0.1").stderr, "beta-0.1: done")

	dir, _ = oldWorkspace(t, "imported")
	before := runIDs(t, dir)
	succeed(t, "-C", dir, "import", filepath.Join(dir, "theirs"))
	succeed(t, "-C", dir, "import", filepath.Join(dir, "bm25.run"), "--name", "lexical")
	if after := runIDs(t, dir); !slices.Equal(after, before) {
		t.Errorf("the runs were %v, and are %v", before, after)
	}
}

func TestAnOldRunWaitsForAFileThatIsAbsent(t *testing.T) {
	dir, _ := oldWorkspace(t, "trials")
	file := filepath.Join(dir, "pseudo.jsonl")
	ok(t, os.Rename(file, file+".away"))
	succeed(t, "-C", dir, "search", "pasta", "--run", "beta-0.2")
	ok(t, os.Rename(file+".away", file))
	retrainsNothing(t, dir)
}

// A migration replaces or adds whole files, so a kill leaves those of some prefix of its steps. This
// tries each prefix, with the next file's temporary beside it.
func TestAKillAtAnyStepOfTheMigrationLosesNothing(t *testing.T) {
	whole, _ := oldWorkspace(t, "trials")
	want := succeed(t, "-C", whole, "runs", "--json").stdout
	learnt, err := fs.Glob(os.DirFS(whole), "prepared/learnt-*")
	ok(t, err)
	steps := slices.Concat([]string{"ddro.format1.toml", "ddro.toml"}, learnt, runIDs(t, whole))
	for taken := range steps {
		dir, _ := oldWorkspace(t, "trials")
		for _, file := range steps[:taken] {
			write(t, filepath.Join(dir, file), read(t, whole, file))
		}
		folder, next := filepath.Split(filepath.Join(dir, steps[taken]))
		temporary := write(t, folder+"."+next+"123", read(t, whole, steps[taken])[:20])
		retrainsNothing(t, dir)
		ok(t, os.Remove(temporary))
		if got := succeed(t, "-C", dir, "runs", "--json").stdout; got != want {
			t.Errorf("after %d steps the runs are %s, want %s", taken, got, want)
		}
		for _, file := range steps {
			if read(t, dir, file) != read(t, whole, file) {
				t.Errorf("after %d steps, %s is another", taken, file)
			}
		}
	}
}

func TestAnOldRunIsNotScoredOnWhatItLearnt(t *testing.T) {
	dir, _ := oldWorkspace(t, "half-sft")
	succeed(t, "-C", dir, "train")
	if report := decode[eval.Report](t, "-C", dir, "eval", "--split", "test"); report.LeftOut != 1 || report.Systems[0].Queries != 11 {
		t.Errorf("got %+v", report)
	}

	dir, _ = oldWorkspace(t, "lone-test")
	sft := runNamed(dir, "sft").ID
	learnt := decode[eval.Report](t, "-C", dir, "eval", "--split", "train", "--run", "bm25").Systems[0].Queries
	contains(t, succeed(t, "-C", dir, "upgrade").stdout, "data.resplit")
	judged := strings.Count(read(t, dir, "data/qrels/test.tsv"), "\n") - 1
	if report := decode[eval.Report](t, "-C", dir, "eval", "--split", "test", "--run", sft); report.LeftOut != learnt || report.Systems[0].Queries != judged-learnt {
		t.Errorf("it learnt %d of %d, and got %+v", learnt, judged, report)
	}
}

func TestUpgradeKeepsOwnSettingsAndOldRuns(t *testing.T) {
	dir, said := oldWorkspace(t, "sparse")
	succeed(t, "-C", dir, "runs")
	migrated := read(t, dir, "ddro.toml")
	contains(t, succeed(t, "-C", dir, "upgrade", "--dry-run").stdout, "Nothing was written")
	if read(t, dir, "ddro.toml") != migrated {
		t.Error("a dry run wrote")
	}
	succeed(t, "-C", dir, "upgrade", "--set", "seed=3")
	contains(t, read(t, dir, "ddro.toml"), "# as small as can be")

	fresh := t.TempDir()
	succeed(t, "init", fresh, "--data", kitchen)
	want, err := config.Load(filepath.Join(fresh, "ddro.toml"))
	ok(t, err)
	want, err = want.With("seed=3", "device=cpu", "precision=fp32", "data.path=data", "model.width=4", "model.heads=1", "model.feed_forward=4")
	ok(t, err)
	if got, err := config.Load(filepath.Join(dir, "ddro.toml")); err != nil || got != want {
		t.Errorf("error %v, differences %v", err, config.Diff(got, want))
	}
	for name := range said.Searches {
		if !slices.Contains(stages, name) {
			succeed(t, "-C", dir, "search", "pasta", "--run", name)
		}
	}
	contains(t, succeed(t, "-C", dir, "upgrade").stderr, "nothing to upgrade")
}

func TestATrainedDemoOfFormat1IsStillTheDemo(t *testing.T) {
	t.Setenv("DDRO_CACHE", t.TempDir())
	old := unpack(t, "demo", filepath.Join(os.Getenv("DDRO_CACHE"), "demo-f078d7e9"))
	if dir, err := engine.Demo(); err != nil || dir != old {
		t.Errorf("got %s, %v", dir, err)
	}
}
