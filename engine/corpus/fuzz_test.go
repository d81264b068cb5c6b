package corpus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzCollection holds whatever Open accepts to what the rest of the engine assumes of it.
func FuzzCollection(f *testing.F) {
	f.Add(beir["corpus.jsonl"], beir["queries.jsonl"], beir["qrels/train.tsv"])
	f.Add("D1\thttp://a.org\tT\tbody\nD2\t\t\tmore text", "1\ta\n2\tb\n3\tc\n4\td", "1 0 D1 1\n2 0 D2 0\n3 0 D3 2\n4 0 D2 1")
	f.Add("id;text\n1;\"a\nb\"\n1;c\n2;", "qid,query\nq,a", "doc,topic,grade\n1,q,1")
	data, cache := f.TempDir(), f.TempDir()
	f.Fuzz(func(t *testing.T, documents, queries, qrels string) {
		files{"corpus.tsv": documents, "queries.tsv": queries, "qrels.tsv": qrels}.writeTo(t, data)
		if err := os.RemoveAll(cache); err != nil { // Files may be rewritten within one tick of the clock.
			t.Fatal(err)
		}
		c, err := Open(Source{Path: data}, cache, nil)
		if err != nil {
			if !strings.HasPrefix(err.Error(), data) {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		defer func() { _ = c.Close() }()
		for i := range c.Len() {
			if at, found := c.Index(c.ID(i)); !found || at != i {
				t.Errorf("document %d, %q, is looked up as %d", i, c.ID(i), at)
			}
		}
		for _, name := range splitNames {
			if err := c.check(c.Split(name)); err != nil {
				t.Error(err)
			}
		}
		for _, query := range c.Split(Train) {
			if len(query.Best()) == 0 {
				t.Errorf("training query %q has nothing relevant", query.ID)
			}
		}
	})
}

func FuzzMarkdown(f *testing.F) {
	for _, seed := range []string{"---\ntitle: \"A\"\nurl: u\n---\n# A\nb", "A\n===\nb", "# \n", "---\n---\n"} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "note.md")
	f.Fuzz(func(t *testing.T, content string) {
		files{"note.md": content}.writeTo(t, filepath.Dir(path))
		document, err := readText(path, "")
		if err != nil && !strings.HasPrefix(err.Error(), path) || err == nil && document.Title == "" {
			t.Errorf("want a title, or an error that names the file; got %+v, %v", document, err)
		}
	})
}
