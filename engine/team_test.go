package engine

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ddro/engine/internal/encoder"
	"ddro/engine/run"
	"ddro/engine/team"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

const assistedVariable = "DDRO_TEST_WORKSPACE"

// A team starts copies of the test's own program, which assist and run no test.
func init() {
	dir := os.Getenv(assistedVariable)
	if dir == "" {
		return
	}
	if err := assist(dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func assist(dir string) error {
	place, err := team.Locate(0)
	if err != nil {
		return err
	}
	w, err := Open(dir, Options{})
	if err != nil {
		return err
	}
	group, err := w.Training().Join(context.Background(), place)
	if err != nil {
		return err
	}
	return w.Training().Assist(group)
}

// onProcesses gives the context for a workspace's work on so many.
func onProcesses(t *testing.T, w *Workspace, n int) context.Context {
	if n == 1 {
		return t.Context()
	}
	t.Setenv(assistedVariable, w.Dir())
	place, err := team.Locate(n)
	orFail(t, err)
	group, err := w.Training().Join(t.Context(), place)
	orFail(t, err)
	t.Cleanup(func() {
		group.Close()
		tensor.TakeSeat(0, 0)
		orFail(t, group.Lost())
	})
	return group.Context()
}

// orchard is a workspace of 40 documents, each with a query in every split.
func orchard(t *testing.T, set ...string) *Workspace {
	fruits, places := strings.Fields("apple pear plum fig lime peach cherry grape"), strings.Fields("hill river wall barn road")
	files := map[string]string{}
	for doc := range len(fruits) * len(places) {
		fruit, place := fruits[doc%len(fruits)], places[doc/len(fruits)]
		files["corpus.jsonl"] += fmt.Sprintf(`{"_id": "D%d", "title": "%s %s", "text": "the %[2]s tree by the %[3]s%s"}`+"\n", doc, fruit, place, strings.Repeat(" is old", doc%7))
		for _, split := range []string{"train", "dev", "test"} {
			files["queries.tsv"] += fmt.Sprintf("%s%d\t%[1]s %[3]s near %s\n", split, doc, fruit, place)
			files["qrels."+split+".tsv"] += fmt.Sprintf("%s%d 0 D%[2]d 1\n", split, doc)
		}
	}
	data, dir := t.TempDir(), t.TempDir()
	for name, content := range files {
		orFail(t, os.WriteFile(filepath.Join(data, name), []byte(content), 0o666))
	}
	_, err := Init(dir, InitOptions{Data: data, Set: append([]string{
		"device=cpu", "precision=fp32", "threads=1", "model.width=16", "model.heads=2", "model.feed_forward=16", "model.trains=all", "model.dropout=0",
		"pseudo.per_document=2", "sft.indexing_epochs=1", "sft.pseudo_epochs=1", "sft.query_epochs=2", "sft.batch=20", "sft.clip=0.5",
		"sft.learning_rate=5e-3", "sft.embedding_learning_rate=0.02", "sft.epsilon=1e-4", "train.dev_checks=2",
		"ddro.beta=0.4", "ddro.steps=7", "ddro.negatives=4", "ddro.batch=20", "ddro.learning_rate=1e-3", "ddro.pair_filter=0",
		"control.learning_rate=1e-3", // the preset's is for embeddings alone; a run that diverges magnifies rounding
	}, set...)})
	orFail(t, err)
	return reopened(t, dir)
}

// curves is what a pipeline logged, and how many bytes this process read back from its models for each kind of event.
type curves struct {
	events []run.Event
	read   map[run.EventKind]int
}

func trainedOn(t *testing.T, w *Workspace, processes int) curves {
	runs, err := w.Pipeline()
	orFail(t, err)
	c, before := curves{read: map[run.EventKind]int{}}, 0
	orFail(t, w.Training().Train(onProcesses(t, w, processes), runs, func(_ *run.Run, e run.Event) {
		now := tensor.Count().ReadBytes
		if e.Kind == run.Stepped || e.Kind == run.Checked {
			c.events, c.read[e.Kind] = append(c.events, e), c.read[e.Kind]+now-before
		}
		before = now
	}))
	return c
}

func TestSeveralProcessesGiveOnesLossesAndMetrics(t *testing.T) {
	paper := []string{"model.start=random", "docid.kind=tu", "model.scoring=vocabulary", "ddro.objective=pairwise", "ddro.negatives_from=bm25", "ddro.teacher="}
	for name, c := range map[string]struct {
		processes int
		set       []string
	}{
		"drawn lists and a teacher": {2, []string{"model.start=content", "ddro.objective=residual", "ddro.negatives_from=reference", "ddro.teacher=terms", "ddro.teacher_queries=1"}},
		"the paper's method":        {2, append(paper, "model.dropout=0.1", "train.micro_batch=1")},
		"wide layers, summed apart": {2, append(paper, "model.feed_forward=8192", "docid.kind=atomic", "sft.steps=2", "ddro.steps=1")},
		"some with nothing to do":   {3, append(paper, "ddro.batch=8", "model.trains=embeddings")},
	} {
		t.Run(name, func(t *testing.T) {
			tensortest.NoLeaks(t)
			want, got := trainedOn(t, orchard(t, c.set...), 1), trainedOn(t, orchard(t, c.set...), c.processes)
			if len(got.events) != len(want.events) || len(want.events) < 10 {
				t.Fatalf("%d events, and %d alone", len(got.events), len(want.events))
			}
			largest := 0.0
			for i, e := range want.events {
				for series, value := range e.Values {
					// Reward accuracy takes the sign of margins that begin as nothing but rounding.
					if slices.Contains([]string{run.Speed, run.Memory, run.RewardAccuracy}, series) {
						continue
					}
					other, logged := got.events[i].Values[series]
					difference := math.Abs(other-value) / max(1, math.Abs(value))
					largest = max(largest, difference)
					if !logged || !(difference < 1e-4) {
						t.Errorf("%s at step %d of %s is %v, and %v alone", series, e.Step, e.Stage, other, value)
					}
				}
			}
			t.Logf("the largest difference is %.1e", largest)
			wantShare(t, "dev checks", got.read[run.Checked], want.read[run.Checked], c.processes)
		})
	}
}

func wantShare(t *testing.T, work string, read, alone, processes int) {
	t.Helper()
	if share := float64(read) / float64(alone); math.Abs(share-1/float64(processes)) > 0.12 {
		t.Errorf("the first of %d processes did %.2f of the %s", processes, share, work)
	}
}

func TestEmbeddingAndGeneratingAreSharedOut(t *testing.T) {
	type made struct {
		vectors               []float32
		queries               [][]string
		embedding, generating int // bytes that this process read back
	}
	on := func(processes int) (m made) {
		w := orchard(t, "pseudo.generator="+pretrained)
		ctx := onProcesses(t, w, processes)
		e, err := encoder.Open(pretrained, encoder.Options{Hardware: w.Config(), Cache: w.dir.Cache()})
		orFail(t, err)
		defer e.Close()
		start := tensor.Count().ReadBytes
		m.vectors, err = encoder.Documents(ctx, e, w.corpus, w.dir.Cache(), nil)
		orFail(t, err)
		m.embedding = tensor.Count().ReadBytes - start
		m.queries, err = w.supervised.Pseudo.Generate(ctx, w.Config(), nil)
		orFail(t, err)
		m.generating = tensor.Count().ReadBytes - start - m.embedding
		return m
	}
	want, got := on(1), on(3)
	tensortest.Near(t, "vectors", got.vectors, want.vectors, 1e-5)
	if !reflect.DeepEqual(got.queries, want.queries) || len(want.queries) != 40 {
		t.Errorf("the queries are %q, and alone %q", got.queries, want.queries)
	}
	wantShare(t, "embedding", got.embedding, want.embedding, 3)
	wantShare(t, "generating", got.generating, want.generating, 3)
}
