package engine

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/exchange"
	"ddro/engine/internal/models"
	"ddro/engine/run"
	"ddro/engine/t5"
	"ddro/engine/tensor"
)

const (
	moonsTable = "[d3]\t10,11,1\n[d1]\t20,1\n[d2]\t20,21,22,1\n"
	// These tokens are capitals, which a typed query would lose.
	moonsTest = `{"input_ids": [3, 40, 41, 1], "query_id": "[d1]", "doc_id": "20,1"}` + "\n" +
		`{"input_ids": [3, 50, 2, 52, 1], "query_id": "[d3]", "doc_id": "10,11,1"}` + "\n"
)

func importInto(t *testing.T, dir, table string, options exchange.ImportOptions) (exchange.Imported, error) {
	options.Source, options.Docids = pretrained, scratchFile(t, "docids.txt", table)
	return Import(t.Context(), dir, options)
}

func noted(t *testing.T, imported exchange.Imported, want ...string) {
	t.Helper()
	for _, words := range want {
		if !strings.Contains(strings.Join(imported.Notes, "\n"), words) {
			t.Errorf("the notes are %q, want %q", imported.Notes, words)
		}
	}
}

func TestAnImportedRunKeepsItsPinsAndCanBeTunedFrom(t *testing.T) {
	dir := moons(t, "precision=auto", "search.beams=2").Dir()
	imported, err := importInto(t, dir, moonsTable, exchange.ImportOptions{})
	orFail(t, err)
	if s := imported.Systems; imported.Run != "pretrained" || s[0].Name != "output scaling on" || s[1].Name != "output scaling off" || s[0].Queries != 3 {
		t.Errorf("imported %+v", imported)
	}
	again, err := importInto(t, dir, moonsTable, exchange.ImportOptions{})
	if err != nil || again.ID != imported.ID || len(again.Notes) != len(imported.Notes) {
		t.Errorf("importing again gives %+v, %v", again, err)
	}

	w := reopened(t, dir, "ddro.reference=pretrained")
	index, err := w.Index(t.Context(), "pretrained")
	orFail(t, err)
	if index.Table.Doc(2) != "D3" || !slices.Equal(index.Table.Docid(2), []int32{10, 11, 1}) {
		t.Errorf("the last row is %s %v", index.Table.Doc(2), index.Table.Docid(2))
	}
	_, err = trainedPipeline(t, w)
	orFail(t, err)
	report, err := w.Evaluate(t.Context(), EvalOptions{Systems: []string{"pretrained", "ddro", "control"}})
	orFail(t, err)
	for _, system := range report.Systems {
		r, err := w.Run(system.Name)
		orFail(t, err)
		if c := w.systems.modelOf(r).Settings; system.Settings != "15 beams, length penalty 1, vocabulary scoring" || c.Precision != "fp32" {
			t.Errorf("%s is searched with %s, in %s", system.Name, system.Settings, c.Precision)
		}
	}
}

func TestATableThatDiffersFromTheCorpusIsReported(t *testing.T) {
	dir := moons(t).Dir()
	imported, err := importInto(t, dir, "[d9]\t5,1\n[d1]\t20,1\n[d2]\t20,1\n", exchange.ImportOptions{
		TestSet: scratchFile(t, "test.jsonl", moonsTest), Set: []string{"search.beams=1"},
	})
	orFail(t, err)
	noted(t, imported, `no docid for 1 of the 3 documents, such as "D3"`, `1 of the table's rows, such as "d9"`, "1 of the 2 test queries")
	index, err := reopened(t, dir).Index(t.Context(), imported.Run)
	if err != nil || fmt.Sprint(index.Table.Collisions()) != "[[0 1]]" {
		t.Errorf("the collision was not kept: %v", err)
	}
}

func TestWhatCannotBeImportedLeavesNothingBehind(t *testing.T) {
	test := scratchFile(t, "test.jsonl", moonsTest)
	for table, want := range map[string][]string{
		"[d1]\t33000,1\n":          {"33000", "72"},
		"[d1]\t5,6\n[d2]\t5,6,7\n": {"docids.txt", "prefix"},
		"[x]\t5,1\n":               {"asks for no document", `"d1"`, `"x"`},
	} {
		dir := filepath.Join(t.TempDir(), "w")
		_, err := importInto(t, dir, table, exchange.ImportOptions{TestSet: test})
		refused(t, err, want...)
		if !errors.Is(os.Remove(dir), os.ErrNotExist) {
			t.Errorf("%q left a workspace", table)
		}
	}
	_, err := importInto(t, t.TempDir(), moonsTable, exchange.ImportOptions{})
	refused(t, err, "no workspace", "--test-set")
	w := moons(t)
	for _, name := range []string{"sft", "beta-0.2", "a/b", ".a"} {
		_, err := importInto(t, w.Dir(), moonsTable, exchange.ImportOptions{Name: name})
		refused(t, err, name)
	}
	_, err = Import(t.Context(), w.Dir(), exchange.ImportOptions{Source: pretrained})
	refused(t, err, "--docids")
	_, err = Import(t.Context(), w.Dir(), exchange.ImportOptions{Source: "runs/absent.run"})
	refused(t, err, "runs/absent.run: no such file")
	if runs, _ := w.Runs(); len(runs) > 0 {
		t.Errorf("%d runs were made", len(runs))
	}
}

func TestWithNoCorpusQueriesAreReadAsTheirOwnTokens(t *testing.T) {
	localHub(t, map[string]string{"docids/tu.txt": moonsTable, "test.jsonl": moonsTest})
	dir := filepath.Join(t.TempDir(), "w")
	first, err := Import(t.Context(), dir, exchange.ImportOptions{
		Source: "lab/t5", Docids: "hf://datasets/lab/data/docids/tu.txt", TestSet: "hf://datasets/lab/data/test.jsonl",
	})
	orFail(t, err)
	second, err := importInto(t, dir, moonsTable, exchange.ImportOptions{Name: "second"})
	orFail(t, err)
	orFail(t, os.RemoveAll(filepath.Join(dir, "cache")))
	w := reopened(t, dir)
	query := w.Corpus().Split("test")[0]
	if !first.Workspace || second.Workspace || query.Text != "KL" || w.Corpus().Title(0) != "gh" || len(w.Corpus().Split("test")) != 2 {
		t.Errorf("the query is %q, and the first title %q", query.Text, w.Corpus().Title(0))
	}

	for _, imported := range []exchange.Imported{first, second} {
		r, err := w.Run(imported.Run)
		orFail(t, err)
		m := w.systems.modelOf(r)
		docids, err := m.Docids(t.Context(), nil)
		orFail(t, err)
		model, err := models.Load(bestOf(t, r), docids, m.Settings, t5.Options{Device: tensor.CPU, Precision: tensor.Float32})
		orFail(t, err)
		defer model.Close()
		want, err := models.Policy(model, docids, m.Settings).Search(t.Context(), docids.Index(m.Title), [][]int32{{3, 40, 41, 1}}, m.Options(), nil)
		orFail(t, err)
		rankings, err := w.Rankings(t.Context(), r.ID, "test", nil)
		orFail(t, err)
		retyped, err := w.Search(t.Context(), r.ID, "kl", w.SearchOptions(r.ID))
		orFail(t, err)
		if best := want[0].Results[0].Score; math.Abs(rankings[query.ID][0].Score-best) > 1e-5 || math.Abs(retyped.Results[0].Score-best) < 1e-3 {
			t.Errorf("%s scores %v; its tokens give %v, and its text %v", r.Name, rankings[query.ID][0].Score, best, retyped.Results[0].Score)
		}
	}
	report, err := w.Evaluate(t.Context(), EvalOptions{})
	if err != nil || len(report.Systems) != 2 || !strings.Contains(w.Caveat(), "no documents") {
		t.Errorf("got %+v, %v", report, err)
	}
	_, err = w.Pipeline()
	refused(t, err, "no documents to train on")
}

func TestARunFileIsASystemToCompareWith(t *testing.T) {
	w := moons(t)
	rows := "test1 Q0 d1 1 9 x\ntest2 Q0 D9 1 9 x\ntest2 Q0 [d2] 2 8 x\ntest2 Q0 D2 3 7 x\nother Q0 D1 1 1 x\n"
	imported, err := Import(t.Context(), w.Dir(), exchange.ImportOptions{Source: scratchFile(t, "bm25.trec", rows)})
	orFail(t, err)
	noted(t, imported, "2 of the 3 test queries", "0 of the 3 dev", "1 of its 5 hits")
	report, err := w.Evaluate(t.Context(), EvalOptions{Split: "test", Systems: []string{"imported-bm25"}})
	orFail(t, err)
	if want := (1 + 0.5 + 0) / 3; imported.Kind != run.External || imported.Systems[0].Metrics["MRR@10"] != want || report.Systems[0].Metrics["MRR@10"] != want {
		t.Errorf("imported %+v, and evaluated %+v", imported, report)
	}
	for rows, want := range map[string]string{"q1 Q0 D1 1 9 x\n": "none of this workspace's judged queries", "dev1 Q0 p7 1 9 x\n": `look like "p7"`} {
		_, err := Import(t.Context(), w.Dir(), exchange.ImportOptions{Source: scratchFile(t, "run", rows)})
		refused(t, err, want)
	}
}

func TestTheAuthorsLayoutIsImported(t *testing.T) {
	const layout = "../../shared/data/ddro-checkpoint"
	shape, err := t5.ReadConfig(layout)
	if errors.Is(err, os.ErrNotExist) {
		t.Skip(layout, "is absent")
	}
	orFail(t, err)
	folder := t.TempDir()
	orFail(t, os.CopyFS(folder, os.DirFS(layout)))
	shape.Width, shape.HeadSize, shape.Heads, shape.FeedForward, shape.Layers, shape.DecoderLayers = 8, 4, 2, 8, 1, 1
	model, err := t5.New(shape, t5.Options{Device: tensor.CPU, Precision: tensor.Float32, Trainable: true}, 1)
	orFail(t, err)
	defer model.Close()
	orFail(t, model.Save(folder))

	var table string
	for doc, code := range []int{0, 7, 255} {
		var tokens []string
		for part := range 24 {
			tokens = append(tokens, fmt.Sprint(32128+256*part+code))
		}
		table += fmt.Sprintf("[d%d]\t%s\n", doc, strings.Join(tokens, ","))
	}
	dir := t.TempDir()
	imported, err := Import(t.Context(), dir, exchange.ImportOptions{
		Source: folder, Docids: scratchFile(t, "pq.txt", table), TestSet: scratchFile(t, "test.jsonl", `{"input_ids": [125, 19, 8, 1], "query_id": "[d1]"}`),
	})
	orFail(t, err)
	c := reopened(t, dir).Corpus()
	if query, title := c.Split("test")[0].Text, c.Title(1); query != "what is the" || title != "7"+strings.Repeat(" 7", 23) {
		t.Errorf("the query is %q, and the docid %q", query, title)
	}
	if own := imported.Systems[0]; own.Name != "output scaling off" || !strings.HasPrefix(own.Settings, "80 beams") || own.Metrics["R@10"] != 1 {
		t.Errorf("got %+v", own)
	}
}
