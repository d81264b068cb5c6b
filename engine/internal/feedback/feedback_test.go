package feedback

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
)

func TestLaterFeedbackOverrules(t *testing.T) {
	answer := func(doc string) diagnosis.Feedback { return diagnosis.Feedback{Query: "q", Doc: doc} }
	wrong := func(doc string) diagnosis.Feedback { return diagnosis.Feedback{Query: "Q?", Over: doc} }
	above := func(doc, over string) diagnosis.Feedback {
		return diagnosis.Feedback{Query: " q", Doc: doc, Over: over}
	}
	for _, c := range []struct {
		earlier, later diagnosis.Feedback
		stands         bool
	}{
		{answer("a"), answer("b"), false}, {answer("a"), wrong("a"), false}, {answer("a"), wrong("b"), true},
		{answer("a"), above("b", "a"), false}, {answer("a"), above("a", "b"), true}, {answer("a"), diagnosis.Feedback{Query: "other", Doc: "b"}, true},
		{wrong("a"), answer("a"), false}, {wrong("a"), wrong("a"), false}, {wrong("a"), wrong("b"), true}, {wrong("a"), above("a", "b"), false},
		{above("a", "b"), above("b", "a"), false}, {above("a", "b"), answer("b"), false}, {above("a", "b"), answer("a"), true},
		{above("a", "b"), wrong("a"), false}, {above("a", "b"), wrong("b"), true},
	} {
		if got := InForce([]diagnosis.Feedback{c.earlier, c.later}); got[0] != c.stands || !got[1] {
			t.Errorf("%q, then %q: in force %v", c.earlier.Claim(), c.later.Claim(), got)
		}
	}
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	rapid.Check(t, func(t *rapid.T) {
		entries := rapid.SliceOfN(rapid.Make[diagnosis.Feedback]().Filter(func(e diagnosis.Feedback) bool { return e.Check() == nil }), 0, 3).Draw(t, "entries")
		for i := range entries {
			entries[i].Removed = "" // it is found afresh at each reading
		}
		if err := Write(path, entries); err != nil {
			t.Fatal(err)
		}
		if read, err := Read(path); err != nil || !slices.Equal(read, entries) {
			t.Fatalf("read %q, %v", read, err)
		}
	})
}

func TestExport(t *testing.T) {
	c, err := corpus.New([]corpus.Document{{ID: "a"}}, map[string][]corpus.Query{corpus.Dev: {{ID: "7", Text: "Big moon?"}}})
	if err != nil {
		t.Fatal(err)
	}
	entries := []diagnosis.Feedback{{Query: "big moon", Doc: "x"}, {Query: "big moon", Doc: "a", Displaced: "b"}, {Query: "big\tmoon", Over: "c"}, {Query: "big moon", Doc: "a", Over: "b"}}
	for form, want := range map[string]string{"qrels": "7\t0\ta\t1\n7\t0\tc\t0\n", "triples": "7\ta\tb\n7\ta\tc\n", "queries": "7\tbig moon\n"} {
		var got strings.Builder
		if err := Export(&got, form, entries, c); err != nil || got.String() != want {
			t.Errorf("%s: got %q, %v", form, got.String(), err)
		}
	}
}
