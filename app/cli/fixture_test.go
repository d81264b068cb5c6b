package cli

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"ddro/engine/config"
	"ddro/eval"
)

// A released fixture is never trained again. When a stored format changes, raise the number here and
// run with -update, which adds a fixture beside the old ones.
const newestFixture = "testdata/workspace-1"

var update = flag.Bool("update", false, "train "+newestFixture+" afresh")

// answers is what the release that trained a fixture made of it.
type answers struct {
	Search map[string]ranking
	Eval   eval.Report
}

func ask(t *testing.T, dir string) answers {
	t.Helper()
	a := answers{map[string]ranking{}, decode[eval.Report](t, "-C", dir, "eval", "--split", "test")}
	for _, name := range stages {
		r := decode[ranking](t, "-C", dir, "search", "how to drain pasta", "--run", name, "-k", "3")
		r.MS = 0
		a.Search[name] = r
	}
	return a
}

func trainFixture(t *testing.T, dir string) {
	t.Helper()
	ok(t, os.RemoveAll(dir))
	ok(t, os.CopyFS(filepath.Join(dir, "data"), os.DirFS(kitchen)))
	succeed(t, initArgs(dir, kitchen, "model.width=8", "sft.batch=96", "sft.learning_rate=0.02", "sft.embedding_learning_rate=0.1",
		"sft.pseudo_epochs=12", "sft.query_epochs=12", "ddro.steps=8", "train.dev_checks=1")...)
	ok(t, config.Edit(filepath.Join(dir, "ddro.toml"), "data.path=data"))
	succeed(t, "-C", dir, "train")
	text, err := json.MarshalIndent(ask(t, dir), "", "  ")
	ok(t, err)
	write(t, filepath.Join(dir, "answers.json"), string(text)+"\n")
	ok(t, os.RemoveAll(filepath.Join(dir, "cache")))
}

func TestWorkspacesOfEarlierReleases(t *testing.T) {
	if *update {
		trainFixture(t, newestFixture)
	}
	fixtures, _ := filepath.Glob("testdata/workspace-*")
	if !slices.Contains(fixtures, newestFixture) {
		t.Fatalf("%s is missing", newestFixture)
	}
	for _, fixture := range fixtures {
		dir := copyOf(t, fixture)
		var want answers
		ok(t, json.Unmarshal([]byte(read(t, dir, "answers.json")), &want))
		got := ask(t, dir)
		for name, was := range want.Search {
			is := got.Search[name]
			if !slices.Equal(is.docs(), was.docs()) || math.Abs(is.Results[0].Score-was.Results[0].Score) > 1e-3 {
				t.Errorf("%s: %s ranks %+v, and ranked %+v", fixture, name, is.Results, was.Results)
			}
		}
		if !slices.EqualFunc(got.Eval.Systems, want.Eval.Systems, func(a, b eval.System) bool {
			return a.Name == b.Name && reflect.DeepEqual(a.Step, b.Step) && math.Abs(a.Metrics["MRR@10"]-b.Metrics["MRR@10"]) < 1e-9
		}) {
			t.Errorf("%s scores %+v, and scored %+v", fixture, got.Eval.Systems, want.Eval.Systems)
		}
		contains(t, succeed(t, "-C", dir, "train").stderr, "Already trained")
		contains(t, succeed(t, "-C", dir, "tune", "--beta", "0.1").stderr, "beta-0.1: done")
	}
}
