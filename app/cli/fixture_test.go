package cli

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"ddro/eval"
)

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

func TestTheFirstWorkspaceStillAnswers(t *testing.T) {
	const fixture = "testdata/workspace-1"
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
