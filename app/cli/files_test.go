package cli

import (
	"path/filepath"
	"slices"
	"testing"

	"ddro/engine/corpus"
	"ddro/eval"
)

const (
	scoreCases      = "../../eval/testdata/scores/"
	collectionCases = "../../engine/corpus/testdata/"
)

func TestScoreSaysWhatIsDoubtful(t *testing.T) {
	qrels := scoreCases + "qrels.txt"
	mrr := func(run string, flags ...string) float64 {
		t.Helper()
		return decode[eval.Report](t, append([]string{"score", qrels, scoreCases + run, "--metrics", "recip_rank"}, flags...)...).Systems[0].Metrics["MRR"]
	}
	got := []float64{mrr("self.run"), mrr("self.run", "--ignore-identical-ids"), mrr("distances.run", "--order-by", "rank"), mrr("run.json")}
	if want := []float64{0.5, 1, 0.75, 0.75}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	fail(t, 1, "--order-by rank", "score", qrels, scoreCases+"distances.run")
	contains(t, succeed(t, "score", qrels, scoreCases+"good.run", "--metrics", "Recall@100,ndcg_cut_10", "--metric", "ndcg_cut.10").stdout,
		"R@100", "nDCG@10", "shallower")
	contains(t, succeed(t, "score", qrels, scoreCases+"other-ids.run", "--format", "csv").stderr, `"doc-1"`, `"d1"`)
}

func TestInitNamesUnusedFilesAndTheSettingsThatHelp(t *testing.T) {
	contains(t, succeed(t, "init", t.TempDir(), "--data", collectionCases+"parquet").stdout, "Not used: README.md.")

	excel := collectionCases + "tables/cp1252.csv"
	fail(t, 1, "--set data.encoding=windows-1252", "init", t.TempDir(), "--data", excel)
	contains(t, succeed(t, "-C", workspace(t, excel, "data.encoding=windows-1252"), "search", "kiln", "--run", "bm25").stdout, "Café")

	books := write(t, filepath.Join(t.TempDir(), "books.csv"), "id,title,author,summary\n1,Kilns,Anon,clay\n2,Looms,Anon,cloth\n")
	fail(t, 1, "--set data.text_column=summary", "init", t.TempDir(), "--data", books)
	contains(t, succeed(t, "-C", workspace(t, books, "data.text_column=summary"), "search", "cloth", "--run", "bm25").stdout, "Looms")
}

func TestBM25AnswersEachPublishedLayout(t *testing.T) {
	for _, name := range []string{"parquet", "smart", "trec", "squad", "tevatron", "dsi", "jsonl-qrels", "two-column-qrels", "text-as-list", "nan-title"} {
		dir, answered := workspace(t, collectionCases+name), 0
		for _, split := range decode[corpus.Report](t, "init", t.TempDir(), "--data", collectionCases+name).Splits {
			if split.Pseudo || split.Queries == 0 {
				continue
			}
			if system := decode[eval.Report](t, "-C", dir, "eval", "--run", "bm25", "--split", split.Name).Systems[0]; system.Metrics["MRR@10"] == 1 {
				answered += system.Queries
			}
		}
		if answered != 3 {
			t.Errorf("%s: BM25 is first on %d of 3 queries", name, answered)
		}
	}
}
