package cli

import (
	"path/filepath"
	"testing"

	"ddro/eval"
)

func TestTextWithoutSpacesIsFound(t *testing.T) {
	dir := workspace(t, "testdata/cases/no-spaces")
	for _, system := range []string{"bm25", "terms"} {
		for query, want := range map[string]string{"อะไรทำให้ดินเหนียวแข็ง": "1", "방앗간이 곡식": "4", "방앗간이": "4"} {
			if got := decode[ranking](t, "-C", dir, "search", "--run", system, query).docs(); len(got) == 0 || got[0] != want {
				t.Errorf("%s finds %q for %q", system, got, query)
			}
		}
	}
}

func TestAccentsAndStems(t *testing.T) {
	data := write(t, filepath.Join(t.TempDir(), "corpus.tsv"), "id\ttext\nfood\taçaí pâté\nhorse\tles chevaux galopent\nother\tune maison\n")
	dir := workspace(t, data)
	for _, c := range []struct {
		language, query string
		found           int
	}{{"english", "acai", 1}, {"english", "pate", 1}, {"english", "cheval", 0}, {"french", "cheval", 1}, {"french", "pate", 1}, {"none", "maisons", 0}} {
		for _, system := range []string{"bm25", "terms"} {
			if got := decode[ranking](t, "-C", dir, "search", "--run", system, "--set", "language="+c.language, c.query).docs(); len(got) != c.found {
				t.Errorf("in %s, %s finds %q for %q", c.language, system, got, c.query)
			}
		}
	}
}

// Knowing a question's topic and no more gives an MRR@10 of 0.52.
func TestFourLanguagesNeedNoSetting(t *testing.T) {
	for _, language := range []string{"thai", "chinese", "japanese", "korean"} {
		dir := t.TempDir()
		succeed(t, "init", dir, "--data", "testdata/languages/"+language, "--set", "threads=1")
		succeed(t, "-C", dir, "train", "--run", "sft")
		for _, system := range decode[eval.Report](t, "-C", dir, "eval", "--split", "test", "--run", "bm25", "--run", "terms", "--run", "sft").Systems {
			if mrr := system.Metrics["MRR@10"]; mrr < 0.75 {
				t.Errorf("%s in %s: MRR@10 %.3f", system.Name, language, mrr)
			}
		}
	}
}
