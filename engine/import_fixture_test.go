package engine

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ddro/engine/run"
)

// pretrained is a random T5 that spells letter by letter, as a sentence-transformers folder.
// tools/interop_fixtures.py made it.
var pretrained, _ = filepath.Abs("testdata/pretrained")

// A pretrainedCase is what PyTorch makes of a document with that folder.
type pretrainedCase struct {
	Title, Text, Greedy string
	Embedding           []float32
}

func pretrainedCases(t *testing.T) (cases []pretrainedCase) {
	data, err := os.ReadFile(filepath.Join(pretrained, "expected.json"))
	orFail(t, err)
	orFail(t, json.Unmarshal(data, &cases))
	return cases
}

func orFail(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t testing.TB, err error, want ...string) {
	t.Helper()
	for _, words := range want {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got the error %v, want %q", err, words)
		}
	}
}

func scratchFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	orFail(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func reopened(t testing.TB, dir string, set ...string) *Workspace {
	t.Helper()
	w, err := Open(dir, Options{Set: set})
	orFail(t, err)
	t.Cleanup(func() { orFail(t, w.Close()) })
	return w
}

// moons is a workspace of the pretrained cases as D1, D2 and D3, which trains in a moment. Each split
// has a query for each, such as dev2 for D2.
func moons(t *testing.T, set ...string) *Workspace {
	t.Helper()
	files := map[string]string{}
	for i, c := range pretrainedCases(t) {
		files["corpus.jsonl"] += fmt.Sprintf(`{"_id": "D%d", "title": %q, "text": %q}`+"\n", i+1, c.Title, c.Text)
		for _, split := range []string{"train", "dev", "test"} {
			files["queries.tsv"] += fmt.Sprintf("%s%d\t%s %s\n", split, i+1, split, c.Text)
			files["qrels."+split+".tsv"] += fmt.Sprintf("%s%d 0 D%[2]d 1\n", split, i+1)
		}
	}
	data, dir := t.TempDir(), t.TempDir()
	for name, content := range files {
		orFail(t, os.WriteFile(filepath.Join(data, name), []byte(content), 0o666))
	}
	_, err := Init(dir, InitOptions{Data: data, Set: append([]string{
		"precision=fp32", "threads=1", "model.width=16", "model.feed_forward=16", "pseudo.per_document=2", "train.dev_checks=1",
		"sft.order=staged", "sft.indexing_epochs=1", "sft.pseudo_epochs=1", "sft.query_epochs=1", "sft.batch=1",
		"ddro.beta=0.4", "ddro.steps=2", "ddro.pair_filter=0", "ddro.teacher=",
	}, set...)})
	orFail(t, err)
	return reopened(t, dir)
}

// trainedPipeline trains today's runs, and gives their events.
func trainedPipeline(t *testing.T, w *Workspace) (events []run.Event, err error) {
	runs, err := w.Pipeline()
	if err == nil {
		err = w.Training().Train(t.Context(), runs, func(_ *run.Run, e run.Event) { events = append(events, e) })
	}
	return events, err
}

// localHub stands in for the hub, with the pretrained folder as lab/t5 and the files in the dataset lab/data.
func localHub(t *testing.T, files map[string]string) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		repository, path, _ := strings.Cut(r.URL.Path, "/resolve/")
		_, name, _ := strings.Cut(path, "/")
		content, found := files[name]
		if repository == "/lab/t5" {
			data, err := os.ReadFile(filepath.Join(pretrained, name))
			content, found = string(data), err == nil
		} else if repository != "/datasets/lab/data" {
			found = false
		}
		w.Header().Set("X-Repo-Commit", strings.Repeat("a", 40))
		if !found {
			w.Header().Set("X-Error-Code", "EntryNotFound")
			w.WriteHeader(http.StatusNotFound)
			return
		}
		w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}))
	t.Cleanup(server.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "HF_") || strings.HasPrefix(name, "HUGGING") || name == "TRANSFORMERS_OFFLINE" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_ENDPOINT", server.URL)
	return server
}

// bestOf is the folder of a run's best checkpoint.
func bestOf(t testing.TB, r *run.Run) string {
	t.Helper()
	best, saved := r.Best()
	if !saved {
		t.Fatalf("%s has no checkpoint", r.ID)
	}
	return best.Dir
}
