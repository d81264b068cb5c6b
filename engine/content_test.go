package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/diagnosis"
	"ddro/engine/exchange"
	"ddro/engine/run"
	"ddro/engine/search"
)

// gazetteer gives the files of a collection of invented words. Five documents share each title and its
// topic's words. Each has words of its own too, and a query of each split that mixes the two.
func gazetteer(documents int) map[string]string {
	random := rand.New(rand.NewPCG(1, 2))
	words := func(n int) (made []string) {
		for range n {
			var word []byte
			for range 3 {
				word = append(word, "bdfgklmnprtvz"[random.IntN(13)], "aiou"[random.IntN(4)])
			}
			made = append(made, string(word))
		}
		return made
	}
	pick := func(from []string, n int) string {
		random.Shuffle(len(from), func(i, j int) { from[i], from[j] = from[j], from[i] })
		return strings.Join(from[:n], " ")
	}
	files, common := map[string]string{}, words(20)
	var title, topic []string
	for doc := range documents {
		if doc%5 == 0 {
			title, topic = words(2), words(8)
		}
		own := words(8)
		files["corpus.jsonl"] += fmt.Sprintf(`{"_id": "d%d", "title": %q, "text": "%s %s %s"}`+"\n", doc, strings.Join(title, " "), pick(own, 8), pick(topic, 5), pick(common, 8))
		for _, split := range []string{"train", "dev", "test"} {
			files["queries.tsv"] += fmt.Sprintf("%s%d\t%s %s %s\n", split, doc, pick(common, 2), pick(topic, 2), pick(own, 2))
			files["qrels."+split+".tsv"] += fmt.Sprintf("%s%d 0 d%[2]d 1\n", split, doc)
		}
	}
	return files
}

// byDefault is the workspace that init makes of some files, with no settings but these.
func byDefault(t *testing.T, files map[string]string, set ...string) *Workspace {
	t.Helper()
	data, dir := t.TempDir(), t.TempDir()
	for name, content := range files {
		orFail(t, os.WriteFile(filepath.Join(data, name), []byte(content), 0o666))
	}
	_, err := Init(dir, InitOptions{Data: data, Set: append([]string{"device=cpu", "precision=fp32", "threads=1"}, set...)})
	orFail(t, err)
	return reopened(t, dir)
}

func historyOf(t *testing.T, w *Workspace, name string) *run.History {
	t.Helper()
	r, err := w.Run(name)
	orFail(t, err)
	h, err := r.History()
	orFail(t, err)
	return h
}

// trainedSFT trains no further than today's SFT.
func trainedSFT(t *testing.T, w *Workspace) *run.History {
	t.Helper()
	runs, err := w.Pipeline()
	orFail(t, err)
	orFail(t, w.Training().Train(t.Context(), runs[:len(runs)-2], nil))
	return historyOf(t, w, "sft")
}

// Guessing gives an MRR@10 of 0.07 here, and knowing the title alone 0.46.
func TestTheStartRanksWellBeforeItsFirstStep(t *testing.T) {
	for _, kind := range []string{"tu", "branch", "cluster", "atomic", "pq"} {
		t.Run(kind, func(t *testing.T) {
			start := trainedSFT(t, byDefault(t, gazetteer(40), "docid.kind="+kind)).Series[run.DevMRR][0]
			if start.Step != 0 || start.Value < 0.8 {
				t.Errorf("dev MRR@10 is %.3f at step %d", start.Value, start.Step)
			}
		})
	}
}

// By idf alone, the one document that has "how" and "do" would win.
func TestWithoutTrainingQueriesAQuestionsFrameSaysLittle(t *testing.T) {
	w := byDefault(t, map[string]string{"corpus.jsonl": gazetteer(10)["corpus.jsonl"] +
		`{"_id": "kiln", "title": "Kiln", "text": "Fire hardens clay overnight."}` + "\n" +
		`{"_id": "loom", "title": "Loom", "text": "How weavers do cloth."}` + "\n"})
	trainedSFT(t, w)
	for system, want := range map[string]string{"bm25": "Loom", "sft": "Kiln"} {
		if first := searched(t, w, system, "how do I dry clay").Results[0]; first.Title != want {
			t.Errorf("%s puts %s first, and not %s", system, first.Title, want)
		}
	}
}

func TestAwkwardCollectionsTrainByDefault(t *testing.T) {
	const two = `{"_id": "d0", "title": "Kiln", "text": "A kiln hardens clay."}` + "\n" + `{"_id": "d1", "title": "Loom", "text": "A loom weaves cloth."}` + "\n"
	changed := func(change func(files map[string]string)) map[string]string {
		files := gazetteer(10)
		files["corpus.jsonl"] += strings.NewReplacer("d0", "kiln", "d1", "loom").Replace(two)
		change(files)
		return files
	}
	for name, files := range map[string]map[string]string{
		"no queries": {"corpus.jsonl": changed(func(map[string]string) {})["corpus.jsonl"]},
		"test queries alone": changed(func(files map[string]string) {
			delete(files, "qrels.train.tsv")
			delete(files, "qrels.dev.tsv")
		}),
		"two documents": {"corpus.jsonl": two},
		"empty documents": changed(func(files map[string]string) {
			files["corpus.jsonl"] += `{"_id": "e1", "text": ""}` + "\n" + `{"_id": "e2", "text": " ?! "}` + "\n" + `{"_id": "e3", "title": "Bare", "text": ""}` + "\n"
			files["queries.tsv"] += "empty\tnothing at all\n"
			files["qrels.train.tsv"] += "empty 0 e2 1\n"
		}),
		"a word of 100 KB": changed(func(files map[string]string) {
			files["queries.tsv"] += "long\tloom " + strings.Repeat("ab", 50_000) + "\n"
			files["qrels.train.tsv"] += "long 0 loom 1\n"
		}),
	} {
		t.Run(name, func(t *testing.T) {
			w := byDefault(t, files)
			_, err := trainedPipeline(t, w)
			orFail(t, err)
			for _, name := range []string{"sft", "ddro", "control"} {
				if h, first := historyOf(t, w, name), searched(t, w, name, "what hardens clay").Results[0]; h.Step == 0 || first.Title != "Kiln" {
					t.Errorf("%s took %d steps, and its first result is %+v", name, h.Step, first)
				}
			}
		})
	}
}

// A query to which every document is relevant has no negative, so a step of it alone has no list.
func TestAStepWithNoListIsPassedOver(t *testing.T) {
	w := byDefault(t, map[string]string{
		"corpus.tsv":      "a\tA kiln hardens clay.\nb\tA loom weaves cloth.\n",
		"queries.tsv":     "both\tcrafts\none\tclay\ndev\tcloth\ntest\tweaving\n",
		"qrels.train.tsv": "both 0 a 1\nboth 0 b 1\none 0 a 1\n",
		"qrels.dev.tsv":   "dev 0 b 1\n",
		"qrels.test.tsv":  "test 0 b 1\n",
	}, "ddro.negatives_from=reference", "ddro.teacher=", "ddro.batch=1", "ddro.epochs=2")
	if h := trial(t, w); h.Step != 4 {
		t.Errorf("it took %d steps", h.Step)
	}
}

func TestAGentleRecipeOnAnotherModelIsNoted(t *testing.T) {
	dir := byDefault(t, gazetteer(10), "pseudo.per_document=1", "model.trains=embeddings").Dir()
	for set, want := range map[string]string{
		"seed=0":                   "",
		"model.start=random":       "--set model.start=random",
		"model.scoring=vocabulary": "--set model.start=random --set model.scoring=vocabulary",
		"model.base=" + pretrained: "--set model.base=NAME",
	} {
		notes := fmt.Sprint(trainedSFT(t, reopened(t, dir, set)).Notes)
		if strings.Contains(notes, "This recipe will teach") != (want != "") || !strings.Contains(notes, want) {
			t.Errorf("with %s, the notes are %s", set, notes)
		}
	}
	advised := byDefault(t, gazetteer(10), "model.start=random", "model.scoring=vocabulary", "sft.steps=1")
	if notes := fmt.Sprint(trainedSFT(t, advised).Notes); strings.Contains(notes, "This recipe") {
		t.Errorf("after following the advice, the notes are %s", notes)
	}
}

func TestABaseModelLearnsTheDocidsOwnTokens(t *testing.T) {
	for _, kind := range []string{"branch", "cluster", "atomic"} {
		w := moons(t, "model.base="+pretrained, "docid.kind="+kind, "sft.query_epochs=20", "sft.batch=3", "sft.masking=0", "sft.learning_rate=0.01", "sft.warmup=0")
		_, err := trainedPipeline(t, w)
		orFail(t, err)
		index, err := w.Index(t.Context(), "ddro")
		orFail(t, err)
		for doc, query := range w.Corpus().Split("train") {
			// The base model has 72 embeddings.
			if first := searched(t, w, "ddro", query.Text).Results[0]; first.Index != doc || first.Docid == "" || index.Table.Docid(doc)[0] < 72 {
				t.Errorf("%s: %q finds %+v, and its docid is %v", kind, query.Text, first, index.Table.Docid(doc))
			}
		}
	}
}

func TestOwnTokensSurviveExportAndImport(t *testing.T) {
	same := func(a, b search.Result) bool {
		return a.Doc == b.Doc && a.Docid == b.Docid && math.Abs(a.Score-b.Score) < 1e-4
	}
	for kind, named := range map[string]string{"branch": "each branch", "atomic": "One token a document", "cluster": "k-means"} {
		w := byDefault(t, gazetteer(15), "docid.kind="+kind)
		trainedSFT(t, w)
		// The second export is of the import, in a workspace whose own docids are now of another kind.
		for _, system := range []string{"sft", "back"} {
			folder := t.TempDir()
			_, err := w.Export(t.Context(), system, folder)
			orFail(t, err)
			if card, err := os.ReadFile(filepath.Join(folder, "README.md")); err != nil || !strings.Contains(string(card), named) {
				t.Errorf("the card of %s's %s docids (%v):\n%s", system, kind, err, card)
			}
			if system == "back" {
				break
			}
			_, err = Import(t.Context(), w.Dir(), exchange.ImportOptions{Source: folder, Name: "back"})
			orFail(t, err)
			for _, query := range w.Corpus().Split("test") {
				if want, got := searched(t, w, "sft", query.Text).Results, searched(t, w, "back", query.Text).Results; !slices.EqualFunc(got, want, same) {
					t.Fatalf("%s: got %+v, want %+v", kind, got, want)
				}
			}
			orFail(t, w.Configure("docid.kind=tu"))
		}
	}
}

func TestExamplesAreOfTheStagesThatRun(t *testing.T) {
	dir := byDefault(t, gazetteer(10), "sft.indexing_epochs=0", "sft.pseudo_epochs=0").Dir()
	for set, want := range map[string][]string{
		"seed=0":                {"start", "query"},
		"model.start=random":    {"query"},
		"sft.indexing_epochs=1": {"start", "passage", "terms", "docid", "query"},
	} {
		examples, err := reopened(t, dir, set).Examples(t.Context(), 0)
		orFail(t, err)
		if !slices.EqualFunc(examples, want, func(e diagnosis.Example, kind string) bool { return strings.Contains(e.Kind, kind) && e.Text != "" }) {
			t.Errorf("with %s, the examples are %q", set, examples)
		}
	}
}
