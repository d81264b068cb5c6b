package engine

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/search"
	"ddro/engine/tensor/tensortest"
	"ddro/eval"
)

func TestAGuidedModelScoresTheSumOfItsParts(t *testing.T) {
	tensortest.NoLeaks(t)
	w := moonsWithEncoders(t, "model.start=random")
	_, err := trainedPipeline(t, w)
	orFail(t, err)
	query := w.corpus.Split(corpus.Test)[0]
	for _, name := range []string{"ddro+terms", "sft+dense", "ddro@last+bm25", "ddro+terms+dense", "sft+rerank:dense"} {
		answer := searched(t, w, name, query.Text)
		sum, _, _ := strings.Cut(answer.Method, ",")
		want := make([]float32, w.corpus.Len())
		for term := range strings.SplitSeq(sum, " + ") {
			var weight float64
			var part string
			_, err := fmt.Sscanf(term, "%g × %s", &weight, &part)
			orFail(t, err)
			for _, result := range searched(t, w, part, query.Text).Results {
				want[result.Index] += float32(weight * result.Score)
			}
		}
		r, err := w.systems.named(name)
		orFail(t, err)
		scores, err := r.Score(t.Context(), query, []int{0, 1, 2})
		orFail(t, err)
		rankings, err := w.Rankings(t.Context(), name, corpus.Test, nil)
		orFail(t, err)
		for rank, result := range answer.Results {
			for _, got := range []float64{result.Score, result.LogProb + result.Guide, scores[result.Index], rankings[query.ID][rank].Score} {
				if want := float64(want[result.Index]); math.Abs(got-want) > 1e-3*max(1, math.Abs(want)) {
					t.Errorf("%s, as %s: %s scores %v, want %v", name, sum, result.Doc, got, want)
				}
			}
		}
		if len(answer.Results) != 3 || !strings.HasPrefix(sum, "1 × ") {
			t.Errorf("%s, as %s, found %v", name, sum, answer.Results)
		}
	}
}

func TestATablePutsTheModelAndTheGuideBesideAGuidedModel(t *testing.T) {
	w := moons(t)
	_, err := trainedPipeline(t, w)
	orFail(t, err)
	for _, c := range []struct {
		options EvalOptions
		want    string
	}{
		{EvalOptions{Systems: []string{"ddro+terms"}}, "ddro terms ddro+terms"},
		{EvalOptions{Systems: []string{"sft+terms+bm25", "sft"}}, "terms+bm25 sft+terms+bm25 sft"},
		{EvalOptions{Systems: []string{"sft+terms", "ddro+terms"}, Baselines: []string{"terms"}}, "terms sft sft+terms ddro ddro+terms"},
		{EvalOptions{Systems: []string{"ddro+terms"}, OverSeeds: true}, "ddro terms ddro+terms"},
	} {
		report, err := w.Evaluate(t.Context(), c.options)
		orFail(t, err)
		var names []string
		for _, system := range report.Systems {
			names = append(names, system.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%+v: the rows are %s, want %s", c.options, got, c.want)
		}
		guided := report.Systems[slices.IndexFunc(report.Systems, func(s eval.System) bool { return s.Name == c.options.Systems[0] })]
		if !strings.Contains(guided.Settings, "guided: 1 × ") || !strings.Contains(strings.Join(report.Notes, " "), "Against its guide alone, "+guided.Name) {
			t.Errorf("%s is described as %q, with the notes %q", guided.Name, guided.Settings, report.Notes)
		}
	}
	_, err = w.systems.model("ddro+terms")
	refused(t, err, "no part of its model: choose ddro")
}

func TestAMissSaysWhenAGuideFindsTheDocument(t *testing.T) {
	w := moons(t, "model.start=random", "sft.steps=1")
	_, err := trainedPipeline(t, w)
	orFail(t, err)
	rescued, options := 0, search.Options{Beams: config.Beams(1), K: 1}
	for _, query := range w.corpus.Split(corpus.Test) {
		guided, err := w.Search(t.Context(), "sft+terms", query.Text, options)
		orFail(t, err)
		for doc := range w.corpus.Len() {
			e, err := w.Explain(t.Context(), "sft", query.Text, doc, options)
			orFail(t, err)
			if want := e.Verdict != search.Found && guided.Rank(doc) > 0; want != (e.Rescue != nil) || want != strings.Contains(e.Sentence, "sft+terms has it at rank 1") {
				t.Errorf("the guided search has it at %d, but: %+v", guided.Rank(doc), e)
			} else if want {
				rescued++
			}
			e, err = w.Explain(t.Context(), "sft+terms", query.Text, doc, options)
			if err != nil || !e.Guided || (e.Verdict == search.Found) != (guided.Rank(doc) > 0) {
				t.Errorf("the guided search has it at %d, but: %+v, %v", guided.Rank(doc), e, err)
			}
		}
	}
	if rescued == 0 {
		t.Error("the guide found nothing that an untrained model missed")
	}
}

func TestTheGuidedReferenceTeachesAndGivesNegatives(t *testing.T) {
	w := moons(t, "ddro.teacher=sft+terms", "ddro.negatives_from=sft+bm25")
	_, err := trainedPipeline(t, w)
	orFail(t, err)
	for _, name := range []string{"sft+terms", "sft+bm25"} {
		r, err := w.systems.named(name)
		orFail(t, err)
		if how, _ := r.(interface{ Describe(int) (string, *int) }).Describe(10); !strings.Contains(how, "1 × sft") {
			t.Errorf("training chose no weights for %s: %s", name, how)
		}
	}
}

// DDRO_WORKSPACE names a trained workspace. A query's time is all of Workspace.Search, from its name to its results.
func BenchmarkGuidedQuery(b *testing.B) {
	dir := os.Getenv("DDRO_WORKSPACE")
	if dir == "" {
		b.Skip("DDRO_WORKSPACE is not set")
	}
	w, err := Open(dir, Options{})
	tensortest.Must(b, err)
	defer func() { _ = w.Close() }()
	queries := w.corpus.Split(corpus.Test)
	for _, system := range []string{"ddro", "ddro+terms"} {
		b.Run(system, func(b *testing.B) {
			options := w.SearchOptions(system)
			timed := func(query corpus.Query) float64 {
				start := time.Now()
				_, err := w.Search(b.Context(), system, query.Text, options)
				tensortest.Must(b, err)
				return time.Since(start).Seconds() * 1000
			}
			timed(queries[0]) // loads the model, and chooses the weights
			var times []float64
			for b.Loop() {
				times = append(times, timed(queries[len(times)%len(queries)]))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2], "ms-p50")
			b.ReportMetric(times[len(times)*95/100], "ms-p95")
		})
	}
}
