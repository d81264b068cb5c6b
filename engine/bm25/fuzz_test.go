package bm25

import (
	"slices"
	"testing"
)

// FuzzDocumentFindsItself covers the cutting into words and the stemmer, on any bytes.
func FuzzDocumentFindsItself(f *testing.F) {
	for _, seed := range []string{"Titan: lakes of methane", "ﬁne İstanbul e\u0301 東京", "\xff\x00 generously's"} {
		f.Add(seed)
	}
	cache := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		x := index(t, cache, Options{K1: 0.9, B: 0.4, Stemmer: "english"}, text, "other words")
		defer func() { _ = x.Close() }()
		found := slices.ContainsFunc(x.Search(text, 2), func(hit Hit) bool { return hit.Doc == 0 })
		if hasWords := len(x.Terms(0, 3)) > 0; found != hasWords {
			t.Errorf("has words: %v, but found: %v", hasWords, found)
		}
	})
}
