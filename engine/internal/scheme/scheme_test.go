package scheme

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/workdir"
)

// fit takes documents as "title: text".
func fit(outer *testing.T, t interface{ Fatal(...any) }, kind string, texts ...string) *prepared.Docids {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	var documents []corpus.Document
	for i, text := range texts {
		title, text, _ := strings.Cut(text, ":")
		documents = append(documents, corpus.Document{ID: fmt.Sprint("d", i), Title: title, Text: text})
	}
	collection, err := corpus.New(documents, nil)
	must(err)
	c, err := config.Preset("tiny")
	must(err)
	c.Docid.Kind, c.Docid.Codes = kind, 3
	store := &Store{Dir: workdir.Dir(outer.TempDir()), Corpus: collection}
	docids, err := store.Table("table", func() error { return store.Make(outer.Context(), "table", Recipe{Settings: c}, nil) })
	must(err)
	return docids
}

func TestDocidsAreShownAsWords(t *testing.T) {
	texts := []string{
		"Super Bowl 50: the halftime show had Coldplay, halftime Coldplay",
		"Super Bowl 50: the show had a quarterback sacked, quarterback sacked",
		"University of Chicago: a university", "University of Kansas: a university", "Tea: a drink",
	}
	for kind, want := range map[string][]string{
		"tu":     {" super| bowl| 50| › halftime coldplay|", " university| of| chicago|", " tea|"},
		"branch": {" super bowl 50| › halftime coldplay|", " university of| chicago|", " tea|"},
		"atomic": {" super bowl 50 › halftime coldplay|", " university of chicago|", " tea|"},
	} {
		docids := fit(t, t, kind, texts...)
		for i, doc := range []int{0, 2, 4} {
			var pieces []string
			for _, token := range docids.Table.Docid(doc) {
				pieces = append(pieces, docids.Piece(token))
			}
			if got := strings.Join(pieces, "|"); got != want[i] {
				t.Errorf("%s: got %q, want %q", kind, got, want[i])
			}
		}
	}
}

func TestClustersFollowTopicsAndAreNamedByThem(t *testing.T) {
	docids := fit(t, t, "cluster", ":volcano lava ash", ":violin bow strings", ":volcano lava crater", ":violin bow concerto")
	first := func(doc int) int32 { return docids.Table.Docid(doc)[0] }
	if first(0) != first(2) || first(1) != first(3) || !strings.Contains(docids.Piece(first(0)), "volcano") || !strings.Contains(docids.Piece(first(1)), "violin") {
		t.Errorf("the labels are %q", docids.Labels)
	}
}

// Reading a table back refuses a docid that is a prefix of another.
func TestEveryDocumentGetsADocidOfItsOwn(outer *testing.T) {
	words := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"red", "moon", "</s>", "a{b", "a}b"}), 0, 3), func(w []string) string { return strings.Join(w, " ") })
	document := rapid.Custom(func(t *rapid.T) string { return words.Draw(t, "title") + ":" + words.Draw(t, "text") })
	rapid.Check(outer, func(t *rapid.T) {
		kind := rapid.SampledFrom([]string{"tu", "branch", "cluster", "atomic"}).Draw(t, "kind")
		docids := fit(outer, t, kind, rapid.SliceOfN(document, 1, 12).Draw(t, "documents")...)
		if shared := docids.Table.Collisions(); len(shared) > 0 || docids.Table.Check(docids.Vocabulary) != nil || slices.Contains(docids.Labels, "") {
			t.Fatalf("%v share docids, with the labels %q", shared, docids.Labels)
		}
	})
}
