package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ranking has the keys that are promised.
type ranking struct {
	Run     string `json:"run"`
	Results []struct {
		Rank  int     `json:"rank"`
		Doc   string  `json:"doc"`
		Docid string  `json:"docid"`
		Title string  `json:"title"`
		Score float64 `json:"score"`
	} `json:"results"`
	MS float64 `json:"ms"`
}

func (r ranking) docs() (docs []string) {
	for _, result := range r.Results {
		docs = append(docs, result.Doc)
	}
	return docs
}

func TestSearch(t *testing.T) {
	dir := trainedWorkspace(t)
	all := decode[ranking](t, "-C", dir, "search", "drain", "pasta", "-k", "12")
	if len(all.Results) != 12 || all.Run != "ddro" || all.MS <= 0 {
		t.Fatalf("-k should widen the beam: %+v", all)
	}
	mass := 0.0
	for i, r := range all.Results {
		mass += math.Exp(r.Score)
		if r.Rank != i+1 || r.Title == "" || !strings.Contains(r.Docid, r.Doc) {
			t.Errorf("result %d is %+v", i, r)
		}
	}
	if math.Abs(mass-1) > 1e-4 {
		t.Errorf("the probabilities of all documents add up to %v", mass)
	}
	if exact := decode[ranking](t, "-C", dir, "search", "drain pasta", "--beams", "exact", "-k", "3"); !slices.Equal(exact.docs(), all.docs()[:3]) {
		t.Errorf("exact search gives %v, and the widest beam %v", exact.docs(), all.docs())
	}
	contains(t, succeed(t, "-C", dir, "search", "pasta", "--run", "sft", "--beams", "1").stdout, "\nsft, 1 beam, ")
	contains(t, succeed(t, "-C", dir, "search", "pasta", "--run", "bm25", "--format", "csv").stdout, "rank,score,doc,title\n1,", ",colander,Colander\n")
	contains(t, succeed(t, "-C", dir, "search", "zeppelin", "--run", "bm25", "--json").stdout, `"results": []`)
}

func TestAwkwardQueriesFindWhatPlainOnesDo(t *testing.T) {
	dir := trainedWorkspace(t)
	want := decode[ranking](t, "-C", dir, "search", "pur\u00e9e of garlic")
	got := decode[ranking](t, "-C", dir, "search", "pure\u0301e"+strings.Repeat(" ", 100)+"of\r\ngarlic")
	if !slices.Equal(got.Results, want.Results) {
		t.Errorf("got %v, want %v", got.Results, want.Results)
	}
}

func TestExplainAgreesWithSearch(t *testing.T) {
	dir := trainedWorkspace(t)
	docs := decode[ranking](t, "-C", dir, "search", "drain pasta", "-k", "12").docs()
	e := decode[map[string]any](t, "-C", dir, "explain", "drain pasta", "--doc", docs[11], "--beams", "2", "-k", "2")
	if e["verdict"] != "outranked" || e["exact_rank"] != 12.0 || e["training_queries"] != 3.0 {
		t.Error(e)
	}
	contains(t, succeed(t, "-C", dir, "explain", "drain pasta", "--doc", docs[0]).stdout, "rank 1.", "Training queries for it: 3")
	contains(t, succeed(t, "-C", dir, "explain", "drain pasta", "--doc", docs[11], "--beams", "1").stdout, "← left the beam")
}

type docidTable struct {
	Docids     []docidRow
	Collisions [][]string
}

func TestDocids(t *testing.T) {
	dir := workspace(t, kitchen, "docid.kind=tu")
	if rows := decode[docidTable](t, "-C", dir, "docids").Docids; len(rows) != 12 || rows[0].Docid != "tools whisk example org" {
		t.Error(rows)
	}
	contains(t, succeed(t, "-C", dir, "docids").stdout, "None is shared.")
	official := succeed(t, "-C", dir, "docids", "--format", "official").stdout
	if !strings.HasPrefix(official, "[whisk]\t") || strings.Count(official, ",1\n") != 12 {
		t.Error(official)
	}
}

func TestDocidsOfEachKindSayHowSharedNamesAreToldApart(t *testing.T) {
	data := write(t, filepath.Join(t.TempDir(), "corpus.tsv"), "id\ttitle\ttext\nx\tSoup\tladle broth\ny\tSoup\tsieve stock\nz\tRye bread\tflour\n")
	dir := workspace(t, data)
	for kind, want := range map[string][]string{
		"tu":      {"3 tu docids", "soup › ladle broth", "2 collided, and are told apart by their endings"},
		"branch":  {"3 branch docids", "soup › ladle broth", "2 documents share a name"},
		"atomic":  {"3 atomic docids of 2.0 tokens", "soup › sieve stock", "None is shared"},
		"cluster": {"3 cluster docids", "None is shared"},
	} {
		list := []string{"-C", dir, "docids", "--set", "docid.kind=" + kind}
		contains(t, succeed(t, list...).stdout, want...)
		official := succeed(t, append(list, "--format", "official")...).stdout
		for _, row := range decode[docidTable](t, list...).Docids {
			contains(t, official, "["+row.Doc+"]\t"+strings.ReplaceAll(strings.Trim(fmt.Sprint(row.Tokens), "[]"), " ", ",")+"\n")
		}
	}
}

func pair(t *testing.T, first, second string, set ...string) string {
	t.Helper()
	data := write(t, filepath.Join(t.TempDir(), "corpus.tsv"),
		"id\ttitle\ttext\nx\t"+first+"\tA ladle serves soup from a deep pot.\ny\t"+second+"\tA sieve sifts flour through a fine mesh.\n")
	dir := workspace(t, data, set...)
	succeed(t, "-C", dir, "train", "--run", "sft")
	return dir
}

func TestTwoDocumentsAndFiveBeams(t *testing.T) {
	dir := pair(t, "Ladle", "\x1b[2JSieve")
	r := decode[ranking](t, "-C", dir, "search", "soup", "--beams", "5")
	if docs := r.docs(); !slices.Equal(slices.Sorted(slices.Values(docs)), []string{"x", "y"}) || r.Results[1].Score < -100 {
		t.Errorf("%+v", r)
	}
	for _, command := range []string{"search soup", "docids", "explain soup --doc y"} {
		out := succeed(t, append([]string{"-C", dir}, strings.Fields(command)...)...).stdout
		contains(t, out, `\x1b[2JSieve`)
		if strings.Contains(out, "\x1b") {
			t.Errorf("%s let an escape code through", command)
		}
	}
	contains(t, succeed(t, "-C", dir, "eval").stdout, "pseudo-queries")
}

func TestTitlesThatTokeniseAlike(t *testing.T) {
	dir := pair(t, "a{b", "A{B", "docid.kind=tu")
	if docs := decode[ranking](t, "-C", dir, "search", "soup").docs(); len(docs) != 2 {
		t.Errorf("only %v can be retrieved", docs)
	}
	collides := func(t *testing.T, dir string) {
		contains(t, succeed(t, "-C", dir, "docids").stdout, "2 collided", "--collisions --set docid.unique=false")
		shared := decode[docidTable](t, "-C", dir, "docids", "--collisions", "--set", "docid.unique=false")
		if len(shared.Docids) != 2 || len(shared.Collisions) != 1 {
			t.Errorf("%+v", shared)
		}
	}
	collides(t, dir)
	t.Run("T5 knows neither brace", func(t *testing.T) {
		const tokenizer = "../../../shared/data/ddro-checkpoint"
		if _, err := os.Stat(tokenizer); err != nil {
			t.Skip("../shared/data/ddro-checkpoint is absent")
		}
		data := write(t, t.TempDir()+"/corpus.tsv", "id\ttitle\ttext\nx\ta{b\tone\ny\ta}b\ttwo\n")
		collides(t, workspace(t, data, "docid.kind=tu", "model.base="+tokenizer))
	})
}
