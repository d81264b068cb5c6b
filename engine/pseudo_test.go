package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ddro/engine/internal/trainset"
	"ddro/engine/progress"
	"ddro/engine/run"
)

func pseudoShown(t *testing.T, w *Workspace, doc int) (queries []string) {
	examples, err := w.Examples(t.Context(), doc)
	orFail(t, err)
	for _, example := range examples {
		if example.Kind == trainset.PseudoKind {
			queries = append(queries, example.Text)
		}
	}
	return queries
}

// pseudoSteps counts the steps of SFT's second stage, each of one example.
func pseudoSteps(events []run.Event) (steps int) {
	for _, e := range events {
		if e.Kind == run.Stepped && e.Stage == "pseudo-queries" {
			steps++
		}
	}
	return steps
}

func TestSamplingFromTheTopOneIsPyTorchsGreedySearch(t *testing.T) {
	w := moons(t, "pseudo.generator="+pretrained, "pseudo.prompt=Ask:", "pseudo.top_k=1", "pseudo.per_document=11")
	byDoc, err := w.supervised.Pseudo.Generate(t.Context(), w.Config(), nil)
	orFail(t, err)
	for doc, c := range pretrainedCases(t) {
		if want := slices.Repeat([]string{c.Greedy}, 11); !slices.Equal(byDoc[doc], want) {
			t.Errorf("document %d has %q, want %q", doc, byDoc[doc], want)
		}
	}
}

func TestGenerationResumesToTheSameQueries(t *testing.T) {
	var rows string
	for doc := range 18 { // two batches
		rows += fmt.Sprintf("d%d\tmoon number %[1]d\n", doc)
	}
	workspace := func() *Workspace {
		dir := t.TempDir()
		_, err := Init(dir, InitOptions{Data: scratchFile(t, "corpus.tsv", rows), Set: []string{"threads=1", "pseudo.generator=" + pretrained, "pseudo.per_document=2"}})
		orFail(t, err)
		return reopened(t, dir)
	}
	straight, broken := workspace(), workspace()
	want, err := straight.supervised.Pseudo.Generate(t.Context(), straight.Config(), nil)
	orFail(t, err)
	if distinct := slices.Compact(slices.Sorted(slices.Values(slices.Concat(want...)))); len(distinct) < 32 {
		t.Errorf("only %d of the 36 queries differ", len(distinct))
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = broken.supervised.Pseudo.Generate(ctx, broken.Config(), func(p progress.Update) {
		if p.Done == 16 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var resumed []int
	got, err := broken.supervised.Pseudo.Generate(t.Context(), broken.Config(), func(p progress.Update) { resumed = append(resumed, p.Done) })
	if err != nil || !reflect.DeepEqual(got, want) || !slices.Equal(resumed, []int{16}) {
		t.Errorf("resumed at %v with %v; the queries are the same: %v", resumed, err, reflect.DeepEqual(got, want))
	}
}

func TestGeneratedQueriesAreTrainedOnAndShown(t *testing.T) {
	w := moons(t, "pseudo.generator="+pretrained, "pseudo.prompt=Ask:", "pseudo.top_k=1", "model.base="+pretrained, "model.input_tokens=99")
	if shown := pseudoShown(t, w, 1); len(shown) != 1 || !strings.Contains(shown[0], "when SFT begins") {
		t.Errorf("before training, the examples are %q", shown)
	}
	events, err := trainedPipeline(t, w)
	orFail(t, err)
	want := strings.ToLower(pretrainedCases(t)[1].Greedy)
	if shown := pseudoShown(t, w, 1); !slices.Equal(shown, []string{want, want}) || pseudoSteps(events) != 6 {
		t.Errorf("%d steps, and the examples are %q", pseudoSteps(events), shown)
	}
}

func TestAFileOfPseudoQueriesIsTrainedOnAndShown(t *testing.T) {
	w := moons(t, "pseudo.file="+scratchFile(t, "q.tsv", "[d3]\tIce\tocean\ta third\n[d9]\tlost\n[d1]\tmethane\n"))
	events, err := trainedPipeline(t, w)
	orFail(t, err)
	if shown := pseudoShown(t, w, 2); !slices.Equal(shown, []string{"ice", "ocean"}) || pseudoSteps(events) != 3 {
		t.Errorf("%d steps, and the examples are %q", pseudoSteps(events), shown)
	}
	if !strings.Contains(fmt.Sprint(events), "no query for 1 of the 3 documents, and 1 of its rows") {
		t.Error("no note says how the file and the corpus differ")
	}

	docids, err := w.tables.ofToday(t.Context())
	orFail(t, err)
	source, err := w.supervised.Pseudo.Source(t.Context(), w.Config(), docids, nil, nil)
	orFail(t, err)
	for i, want := range []string{"methane 0", "ice 2", "ocean 2"} {
		if example := source.Example(i, nil); fmt.Sprint(docids.Spell(example.Input), " ", example.Doc) != want {
			t.Errorf("example %d is %v, want %s", i, example, want)
		}
	}
}

func TestAFaultyInputStopsTrainingBeforeItsFirstStep(t *testing.T) {
	for want, settings := range map[string][]string{
		"q.tsv:2: no":                {"docid.kind=pq", "pseudo.file=" + scratchFile(t, "q.tsv", "D1\ta\nb\n")},
		"pseudo.generator: ":         {"pseudo.generator=" + t.TempDir()},
		"no embedding for 2 of":      {"docid.kind=pq", "docid.embeddings=" + scratchFile(t, "e.txt", "D1\t1,2\n")},
		"8 does not divide 12":       {"docid.kind=pq", "docid.parts=8", "docid.encoder=" + pretrained},
		"docid.parts and docid.code": {"docid.kind=pq", "docid.parts=2", "docid.embeddings=" + scratchFile(t, "e.txt", "D1\t1\nD2\t2\nD3\t3\n")},
	} {
		events, err := trainedPipeline(t, moons(t, settings...))
		refused(t, err, want)
		if slices.ContainsFunc(events, func(e run.Event) bool { return e.Kind == run.Stepped }) {
			t.Errorf("%q was found only after training began", want)
		}
	}
}
