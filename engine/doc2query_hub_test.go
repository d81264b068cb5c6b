//go:build hub

package engine

import (
	"slices"
	"strings"
	"testing"
)

// flan-t5-small with a prompt stands in for a doc2query model, which has its architecture.
func TestARealGeneratorAsksAboutItsDocument(t *testing.T) {
	w := moons(t, "pseudo.generator=google/flan-t5-small", "pseudo.prompt=Generate a question about this text:", "pseudo.per_document=10")
	byDoc, err := w.supervised.Pseudo.Generate(t.Context(), w.Config(), nil)
	orFail(t, err)
	for doc, words := range [][]string{{"titan", "methane", "haze"}, {"volcano"}, {"ice", "ocean"}} {
		t.Logf("%q", byDoc[doc])
		apt := slices.DeleteFunc(slices.Clone(byDoc[doc]), func(query string) bool {
			return !strings.HasSuffix(query, "?") || !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(query), word) })
		})
		slices.Sort(apt)
		if len(slices.Compact(apt)) < 3 {
			t.Errorf("document %d has too few distinct questions about %q", doc, words)
		}
	}
}
