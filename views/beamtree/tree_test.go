package beamtree_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/search"
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/panetest"
	"ddro/views/ranking"
	"ddro/views/systems"
	"ddro/views/theme"
)

func answer(t *testing.T, b *panetest.Harness, query string, beams config.Beams) search.Answer {
	t.Helper()
	a, err := b.Search(ranking.Search{Checkpoint: systems.Checkpoint{System: "sft"}, Query: query, Beams: beams})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func text(tree *beamtree.Tree, w, h int) string {
	return ansi.Strip(strings.Join(tree.Lines(w, h, true, theme.Text), "\n"))
}

func TestTheTreeIsTheSearch(t *testing.T) {
	b := panetest.New(t)
	queries := b.Corpus.Split(corpus.Dev)
	rapid.Check(t, func(r *rapid.T) {
		q := rapid.SampledFrom(queries[:18]).Draw(r, "query")
		a := answer(t, b, q.Text, rapid.SampledFrom([]config.Beams{1, 2, 3, 10, config.Exact}).Draw(r, "beams"))
		tree := beamtree.New(a, map[int]int{q.Best()[0]: 2})

		// With room for all, each docid that was returned stands with its probability and its rank.
		whole := text(tree, 200, 200)
		for i, result := range a.Results {
			if i > 0 && result.Docid == a.Results[i-1].Docid {
				continue
			}
			row := fmt.Sprintf(`%s [^\n]*#%d [^\n]*%s`, regexp.QuoteMeta(beamtree.Probability(math.Exp(result.LogProb))), result.Rank, regexp.QuoteMeta(strings.Fields(result.Title)[0]))
			if !regexp.MustCompile(row).MatchString(whole) {
				r.Fatalf("no row for %+v in\n%s", result, whole)
			}
		}
		pruned := 0
		for _, branch := range a.Trace.Branches {
			if branch.Fate == search.Pruned {
				pruned++
			}
		}
		if got := strings.Count(whole, "under the cut"); got != pruned {
			r.Fatalf("%d rows are pruned, of %d branches, in\n%s", got, pruned, whole)
		}

		// Folded to fit, it keeps the first result and the fate of the relevant document.
		h := rapid.IntRange(9, 30).Draw(r, "height")
		if folded := text(tree, 90, h); strings.Count(folded, "\n") != h-1 || !strings.Contains(folded, "#1") || !strings.Contains(folded, "✓") {
			r.Fatalf("in %d lines:\n%s", h, folded)
		}
	})
}

func TestReplayShowsNothingBeforeItsStep(t *testing.T) {
	tree := beamtree.New(answer(t, panetest.New(t), "which moon has lakes of methane", 3), nil)
	player := beamtree.Player{Trees: []*beamtree.Tree{tree, nil}}
	press := func(key string) { views.Dispatch(player.Keys(func() bool { return true }), "", key) }
	press(" ")
	for _, step := range [][2]string{{"moons", "saturn"}, {"saturn", "titan"}, {"titan", "#1"}} {
		if got := text(tree, 100, 40); !strings.Contains(got, step[0]) || strings.Contains(got, step[1]) {
			t.Fatalf("%q should stand without %q in\n%s", step[0], step[1], got)
		}
		press(".")
	}
	press("esc")
	if player.Replaying() || !strings.Contains(text(tree, 100, 40), "#1") {
		t.Fatal("esc did not end the replay")
	}
}

func TestFolding(t *testing.T) {
	tree := beamtree.New(answer(t, panetest.New(t), "which moon has lakes of methane", 10), nil)
	keys := beamtree.Keys(func() *beamtree.Tree { return tree }, func() views.Intent { return nil })
	for _, step := range []struct {
		key   string
		titan bool
	}{{"j", true}, {"h", false}, {"l", true}, {"enter", false}, {"z", true}} {
		views.Dispatch(keys, "", step.key)
		if got := text(tree, 100, 60); strings.Contains(got, "titan") != step.titan {
			t.Fatalf("after %s:\n%s", step.key, got)
		}
	}
}

func TestCodesAreNamedByTheirDocuments(t *testing.T) {
	b := panetest.New(t)
	b.Index.Codes = true
	a := answer(t, b, "which moon has lakes of methane", 10)
	if got := strings.Split(text(beamtree.New(a, nil), 160, 40), "\n")[1]; !strings.Contains(got, "Titan, ") || !strings.Contains(got, "+4") {
		t.Fatalf("the six moons are named %q", got)
	}
}

func TestProbabilityTakesFourCells(t *testing.T) {
	for p, want := range map[float64]string{1: "1.00", 0.9949: ".99", 0.0096: ".01", 0.004: ".004", 0.00094: "9e-4", 1e-12: "<e-9", 0: "<e-9"} {
		if got := beamtree.Probability(p); got != want {
			t.Errorf("%g is %q, not %q", p, got, want)
		}
	}
}
