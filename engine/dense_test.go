package engine

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/exchange"
	"ddro/engine/internal/models"
	"ddro/engine/search"
	"ddro/engine/sentence"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

// smallBERT is the folder of a random "encoder" or "cross-encoder".
func smallBERT(t *testing.T, name string) string {
	dir, err := filepath.Abs(filepath.Join("bert", "testdata", name))
	orFail(t, err)
	return dir
}

func moonsWithEncoders(t *testing.T, set ...string) *Workspace {
	return moons(t, append([]string{"dense.encoder=" + smallBERT(t, "encoder"), "rerank.model=" + smallBERT(t, "cross-encoder")}, set...)...)
}

func searched(t *testing.T, w *Workspace, system, query string) search.Answer {
	t.Helper()
	answer, err := w.Search(t.Context(), system, query, w.SearchOptions(system))
	orFail(t, err)
	return answer
}

func wantScores(t *testing.T, results []search.Result, score func(doc int) float32) {
	t.Helper()
	for _, result := range results {
		if want := float64(score(result.Index)); math.Abs(result.Score-want) > 1e-5 {
			t.Errorf("%s scores %v, want %v", result.Doc, result.Score, want)
		}
	}
	if len(results) == 0 || !slices.IsSortedFunc(results, func(a, b search.Result) int { return cmp.Compare(b.Score, a.Score) }) {
		t.Errorf("the results are %v", results)
	}
}

var onCPU = sentence.Options{Device: tensor.CPU, Precision: tensor.Float32}

func TestDenseRanksByInnerProductAndRerankReordersItsTop(t *testing.T) {
	tensortest.NoLeaks(t)
	const query = "which moon has lakes"
	w := moonsWithEncoders(t, "rerank.depth=2")
	texts := models.Texts(w.corpus, 0, 3)
	embedder, err := sentence.LoadEmbedder(smallBERT(t, "encoder"), onCPU)
	orFail(t, err)
	defer embedder.Close()
	asked, err := embedder.Encode(t.Context(), sentence.Query, []string{query})
	orFail(t, err)
	vectors, err := embedder.Encode(t.Context(), sentence.Document, texts)
	orFail(t, err)

	var tasks []string
	options := w.SearchOptions("dense")
	options.Loading = func(task string, _, _ int) { tasks = append(tasks, task) }
	first, err := w.Search(t.Context(), "dense", query, options)
	orFail(t, err)
	wantScores(t, first.Results, func(doc int) (product float32) {
		for i, value := range asked {
			product += value * vectors[doc*len(asked)+i]
		}
		return product
	})
	if !slices.Contains(tasks, "embedding documents") || len(first.Results) != 3 {
		t.Fatalf("found %v, after %q", first.Results, tasks)
	}

	cross, err := sentence.LoadCrossEncoder(smallBERT(t, "cross-encoder"), onCPU)
	orFail(t, err)
	defer cross.Close()
	logits, err := cross.Score(t.Context(), query, texts)
	orFail(t, err)
	reranked := searched(t, w, "rerank:dense", query).Results
	wantScores(t, reranked[:2], func(doc int) float32 { return logits[doc] })
	if reranked[2].Doc != first.Results[2].Doc || reranked[2].Score >= reranked[1].Score {
		t.Errorf("the document past rerank.depth moved: %v", reranked)
	}
}

func TestNothingIsFetchedUntilASystemIsUsed(t *testing.T) {
	localHub(t, nil)
	w := moons(t, "dense.encoder=lab/absent", "rerank.model=lab/absent")
	report, err := w.Evaluate(t.Context(), EvalOptions{})
	if err != nil || len(report.Systems) != 1 {
		t.Errorf("eval gave %v, %v", report.Systems, err)
	}
	_, err = w.Evaluate(t.Context(), EvalOptions{Systems: []string{"bm25+dense"}})
	refused(t, err, "dense.encoder", "lab/absent")
	_, err = w.Evaluate(t.Context(), EvalOptions{Systems: []string{"rerank:bm25"}})
	refused(t, err, "rerank.model", "lab/absent")
}

func TestCompoundSystemsAreEvaluatedAndSayHow(t *testing.T) {
	w := moonsWithEncoders(t)
	_, err := trainedPipeline(t, w)
	orFail(t, err)
	for name, want := range map[string]string{
		"bm25+dense":        "× dense, with weights chosen on dev",
		"rerank:bm25+dense": "over the top 100 of bm25+dense (1 × bm25",
		"dense+rerank:bm25": "× rerank:bm25",
		"rerank:sft":        "of sft (100 beams",
	} {
		for range 2 { // the second time from the cache
			report, err := w.Evaluate(t.Context(), EvalOptions{Systems: []string{name}, Split: "test"})
			orFail(t, err)
			if got := report.Systems[0]; !strings.Contains(got.Settings, want) || got.Absent != 0 {
				t.Errorf("%s: %q, with %d queries absent", name, got.Settings, got.Absent)
			}
		}
		if got := searched(t, w, name, "methane lakes").Method; !strings.Contains(got, want) {
			t.Errorf("%s searched by %q", name, got)
		}
	}
	for name, want := range map[string]string{
		"bm25+": "lacks a system's name", "rerank:": "lacks a system's name", "bm25+bm25": "twice", "bm25+dens": `"dens"`,
		"bm25+sft": "only in first place, as in sft+terms", "a+b+c+d+e": "the limit is 4",
	} {
		_, err := w.Evaluate(t.Context(), EvalOptions{Systems: []string{name}})
		refused(t, err, want)
	}
}

func TestABERTSuppliesPQAndRQDocids(t *testing.T) {
	for kind, parts := range map[string]string{"pq": "3", "rq": "5"} { // five would not divide the width of 24
		w := moons(t, "docid.kind="+kind, "docid.parts="+parts, "docid.codes=2", "docid.encoder="+smallBERT(t, "encoder"))
		_, err := trainedPipeline(t, w)
		orFail(t, err)
		if results := searched(t, w, "ddro", "methane").Results; len(results) != 3 || results[0].Docid == results[1].Docid {
			t.Errorf("%s: found %v", kind, results)
		}
	}
}

func TestCompoundSystemsTeachAndGiveNegatives(t *testing.T) {
	w := moonsWithEncoders(t, "ddro.teacher=rerank:dense+bm25", "ddro.teacher_queries=2", "ddro.negatives_from=dense")
	_, err := trainedPipeline(t, w)
	orFail(t, err)
	for _, kind := range []string{"vectors", "weights", "reranked"} {
		if made, _ := filepath.Glob(filepath.Join(w.dir.Cache(), kind, "*")); len(made) == 0 {
			t.Errorf("training made no %s", kind)
		}
	}
	orFail(t, w.Configure("rerank.depth=2"))
	if _, err := w.Run("sft"); err != nil {
		t.Error(err)
	}
	if r, err := w.Run("ddro"); err == nil {
		t.Errorf("%s had another teacher, and is still today's", r.ID)
	}
	_, err = trainedPipeline(t, moonsWithEncoders(t, "ddro.teacher=bm25+"))
	refused(t, err, "lacks a system's name")
}

func TestAnImportKeepsItsName(t *testing.T) {
	w := moons(t, "dense.encoder=absent folder", "ddro.teacher=dense")
	file := scratchFile(t, "dense.trec", "dev1 Q0 D1 1 7 theirs\ntrain1 Q0 D1 1 7 theirs\ntrain1 Q0 D2 2 6 theirs\n")
	_, err := Import(t.Context(), w.Dir(), exchange.ImportOptions{Source: file, Name: "dense"})
	orFail(t, err)
	w = reopened(t, w.Dir())
	for _, system := range []string{"dense", "dense+bm25"} {
		rankings, err := w.Rankings(t.Context(), system, "dev", nil)
		if err != nil || len(rankings["dev1"]) == 0 || rankings["dev1"][0].Doc != "D1" {
			t.Errorf("%s gave %v, %v", system, rankings, err)
		}
	}
	_, err = trainedPipeline(t, w)
	orFail(t, err)
}

func TestARunRecordsTheCommitsThatItRead(t *testing.T) {
	localHub(t, map[string]string{"q.tsv": "D1\tmethane\n"})
	w := moons(t, "model.base=lab/t5", "pseudo.file=hf://datasets/lab/data/q.tsv")
	_, err := trainedPipeline(t, w)
	orFail(t, err)
	sft, err := w.Run("sft")
	orFail(t, err)
	commits, err := sft.Commits()
	if commit := strings.Repeat("a", 40); commits["models/lab/t5@main"] != commit || commits["datasets/lab/data@main"] != commit {
		t.Errorf("the commits are %v, %v", commits, err)
	}
}
