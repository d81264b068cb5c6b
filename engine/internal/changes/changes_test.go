package changes

import (
	"os"
	"slices"
	"strings"
	"testing"

	"ddro/engine/corpus"
	"ddro/engine/internal/workdir"
)

// documents reads "id=text id=text".
func documents(t *testing.T, list string) *corpus.Corpus {
	t.Helper()
	var docs []corpus.Document
	for item := range strings.SplitSeq(list, " ") {
		id, text, _ := strings.Cut(item, "=")
		docs = append(docs, corpus.Document{ID: id, Text: text})
	}
	c, err := corpus.New(docs, nil)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestBetween(t *testing.T) {
	for name, c := range map[string]struct{ before, after, former, summary string }{
		"one of each":     {"a=x b=y c=z", "d=w a=x b=Y", ",a,b", `1 added ("d"), 1 edited ("b"), 1 removed ("c")`},
		"reordered":       {"a=x b=y", "b=y a=x", "b,a", "only their order or their ids"},
		"row inserted":    {"1=x 2=y", "1=w 2=x 3=y", ",1,2", `1 added ("1")`},
		"row deleted":     {"1=x 2=y 3=z", "1=y 2=z", "2,3", `1 removed ("1")`},
		"copy added":      {"a=x", "b=x a=x", ",a", `1 added ("b")`},
		"awkward ids":     {"a\n\"=x", "a\n\"=y", "a\n\"", `1 edited ("a\n\"")`},
		"many were added": {"a=x", "a=x b=1 c=2 d=3", "a,,,", `3 added ("b", "c", …)`},
	} {
		dir, before, after := workdir.Dir(t.TempDir()), documents(t, c.before), documents(t, c.after)
		if err := Store(dir, before); err != nil {
			t.Fatal(err)
		}
		record, err := Load(dir, before.Fingerprint().Documents)
		if err != nil {
			t.Fatal(err)
		}
		got := Between(record, after)
		if !slices.Equal(got.former, strings.Split(c.former, ",")) || got.String() != c.summary {
			t.Errorf("%s: got %q and %s", name, got.former, got)
		}
	}
}

func TestIDsAloneCannotShowEdits(t *testing.T) {
	got := Between(Record{IDs: []string{"a", "b"}}, documents(t, "a=changed c=z"))
	if want := `1 added ("c"), 1 removed ("b"), no record of which were edited`; got.String() != want {
		t.Errorf("got %s", got)
	}
}

func TestDamagedRecord(t *testing.T) {
	dir := workdir.Dir(t.TempDir())
	if err := os.Mkdir(dir.Prepared(""), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"", header, header + "12 \"a", header + "zz \"a\"\n", "ddro documents 2\n12 \"a\"\n"} {
		if err := os.WriteFile(dir.Prepared(fileName("f")), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(dir, "f"); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
