package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"ddro/engine/search"
)

const samovar = `{"_id": "samovar", "title": "Samovar", "text": "A samovar is a brass urn with a chimney. It boils water for tea, and keeps a teapot warm on top."}` + "\n"

// changedKitchen trains a workspace, then adds the samovar, edits the grater and removes the whisk.
func changedKitchen(t *testing.T, set ...string) (dir, data string) {
	t.Helper()
	data = copyOf(t, kitchen)
	dir = workspace(t, data, set...)
	succeed(t, "-C", dir, "train")
	file := filepath.Join(data, "corpus.jsonl")
	_, rest, _ := strings.Cut(read(t, file), "\n")
	write(t, file, samovar+strings.Replace(rest, "lemon peel", "nutmeg", 1))
	return dir, data
}

func ranked(t *testing.T, dir string, args ...string) (docs []string) {
	t.Helper()
	for _, r := range decode[struct{ Results []search.Result }](t, append([]string{"-C", dir, "search"}, args...)...).Results {
		docs = append(docs, r.Doc)
	}
	return docs
}

func TestOutdatedRunsAnswerFromWhatRemains(t *testing.T) {
	dir, data := changedKitchen(t)
	const news = `1 added ("samovar"), 1 edited ("grater"), 1 removed ("whisk")`
	contains(t, succeed(t, "-C", dir, "search", "wire loops").stderr, news, "ddro update")
	all := strings.Join(ranked(t, dir, "wire loops that beat eggs", "-k", "20"), " ")
	if len(strings.Fields(all)) != 11 || strings.Contains(all, "whisk") || strings.Contains(all, "samovar") {
		t.Errorf("ranked %s", all)
	}
	contains(t, succeed(t, "-C", dir, "explain", "tea urn", "--doc", "samovar").stdout, "no docid")
	contains(t, succeed(t, "-C", dir, "eval").stdout, "sft", "control", news)

	exported := filepath.Join(t.TempDir(), "model")
	succeed(t, "-C", dir, "export", exported)
	if table := read(t, exported, "docids.tsv"); strings.Count(table, "\n") != 11 || strings.Contains(table, "whisk") {
		t.Errorf("exported\n%s", table)
	}
	succeed(t, "-C", dir, "import", exported, "--name", "mine")
	file := filepath.Join(data, "corpus.jsonl")
	write(t, file, strings.TrimPrefix(read(t, file), samovar))
	contains(t, succeed(t, "-C", dir, "search", "--run", "mine", "pasta").stderr, "training of mine", `1 removed ("samovar")`)

	succeed(t, "-C", dir, "train", "--run", "sft")
	contains(t, succeed(t, "-C", dir, "eval").stdout, "Not in the table (trained on earlier documents")
}
