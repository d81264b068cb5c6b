//go:build interop

package engine

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ddro/engine/exchange"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/retriever"
	"ddro/engine/run"
	"ddro/eval"
)

// askPython runs tools/interop.py, and reads what it prints.
func askPython(t *testing.T, answer any, args ...string) {
	t.Helper()
	python := os.Getenv("DDRO_PYTHON")
	if python == "" {
		t.Fatal("set DDRO_PYTHON to a Python with tools/requirements.txt, or run make interop")
	}
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), python, append([]string{"../tools/interop.py"}, args...)...)
	command.Env, command.Stderr = append(os.Environ(), "HF_HUB_OFFLINE=1"), &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	orFail(t, json.Unmarshal(printed, answer))
}

func TestTransformersGivesOurTopTen(t *testing.T) {
	paper := []string{"model.scoring=vocabulary", "search.length_penalty=1", "search.beams=15", "docid.unique=false"}
	for name, settings := range map[string][]string{
		"TU":                       {"model.scoring=trie", "search.length_penalty=0"},
		"TU, scaled, as paper":     append([]string{"model.output_scaling=on"}, paper...),
		"TU, tied and unscaled":    {"model.base=" + anyHead(t, true, false)},
		"branch, from the content": {"docid.kind=branch", "model.start=content", "model.width=64"},
		"atomic, from the content": {"docid.kind=atomic", "model.start=content", "model.width=64"},
		"PQ":                       {"docid.kind=pq", "docid.parts=4", "docid.codes=16"},
		"PQ, pretrained, paper":    append([]string{"docid.kind=pq", "docid.parts=4", "docid.codes=8", "model.base=" + pretrained, "docid.encoder=" + pretrained}, paper...),
	} {
		t.Run(name, func(t *testing.T) {
			dir, folder := t.TempDir(), t.TempDir()
			_, err := Init(dir, InitOptions{Set: append([]string{
				"docid.kind=tu", "model.start=random", "precision=fp32", "threads=1", "model.width=32", "model.feed_forward=64", "pseudo.per_document=2", "sft.batch=64",
				"sft.indexing_epochs=0", "sft.pseudo_epochs=1", "sft.query_epochs=2", "sft.learning_rate=3e-3",
				"ddro.steps=4", "ddro.negatives=2", "ddro.teacher=", "ddro.dev_queries=30", "train.dev_checks=1", "train.dev_queries=30",
			}, settings...)})
			orFail(t, err)
			w := reopened(t, dir)
			tuned, err := w.Trial()
			orFail(t, err)
			orFail(t, w.Training().Train(t.Context(), []*run.Run{tuned}, nil))
			_, err = w.Export(t.Context(), tuned.ID, folder)
			orFail(t, err)

			queries := []string{"Which CATS live in prides?", "café  zzqx", strings.Repeat("a long query ", 40)}
			for _, query := range evaluate.Sample(w.Corpus().Split("test"), 17) {
				queries = append(queries, query.Text)
			}
			var theirs [][]eval.Hit
			askPython(t, &theirs, append([]string{"search", folder}, queries...)...)
			for i, query := range queries {
				ours, err := w.Search(t.Context(), tuned.ID, query, w.SearchOptions(tuned.ID))
				if err != nil || len(ours.Results) != retriever.TopK || len(theirs[i]) != retriever.TopK {
					t.Fatalf("%q has %d results here and %d there: %v", query, len(ours.Results), len(theirs[i]), err)
				}
				for rank, hit := range theirs[i] {
					if result := ours.Results[rank]; result.Doc != hit.Doc || math.Abs(result.Score-hit.Score) > 1e-3 {
						t.Errorf("%q has %s (%v) at rank %d, and transformers %v", query, result.Doc, result.Score, rank+1, hit)
					}
				}
			}
		})
	}
}

func TestAnImportGivesTheMRROfTheScriptThatTrainedIt(t *testing.T) {
	for _, kind := range []string{"tu", "pq"} {
		t.Run(kind, func(t *testing.T) {
			dir, folder := t.TempDir(), t.TempDir()
			var want map[string]float64 // by output scaling
			askPython(t, &want, "train", kind, "../assets/demo/corpus.jsonl", folder)
			t.Log("the script's MRR@10:", want)
			if want["on"] < 0.3 || want["on"] > 0.95 || want["on"] == want["off"] {
				t.Fatal("these scores could not tell a right import from a wrong one")
			}
			imported, err := Import(t.Context(), dir, exchange.ImportOptions{
				Source: folder, Docids: filepath.Join(folder, "docids.txt"), TestSet: filepath.Join(folder, "test.jsonl"), Set: []string{"search.beams=15"},
			})
			orFail(t, err)
			for i, scaling := range []string{"off", "on"} {
				report, err := reopened(t, dir, "model.output_scaling="+scaling).Evaluate(t.Context(), EvalOptions{Split: "test"})
				orFail(t, err)
				for command, system := range map[string]eval.System{"import": imported.Systems[i], "eval": report.Systems[0]} {
					if got := system.Metrics["MRR@10"]; math.Abs(got-want[scaling]) > 1e-9 {
						t.Errorf("with scaling %s, %s gives %v, want %v", scaling, command, got, want[scaling])
					}
				}
			}
		})
	}
}
