package spelling

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hbollon/go-edlib"
	"pgregory.net/rapid"
)

// texts are a collection in which a word's stem is its first five letters.
type texts []string

func stem(word string) string { return word[:min(len(word), 5)] }

func (c texts) Shares(a, b string) bool { return stem(a) == stem(b) }

func (c texts) IsFunction(word string) bool { return word == "makes" }

func (c texts) Knows(word string) bool {
	return slices.ContainsFunc(strings.Fields(strings.Join(c, " ")), func(other string) bool { return c.Shares(word, other) })
}

func (c texts) Fit(query string) func(string) float64 {
	return func(word string) float64 {
		for _, text := range c {
			words := strings.Fields(text)
			if slices.Contains(words, word) && slices.Contains(words, strings.Fields(query)[0]) {
				return 1
			}
		}
		return 0
	}
}

func TestCorrect(t *testing.T) {
	c := texts{"jupiter has moons", "titan has lakes of methane", "metres metres metres", "apollo 11 in 1969", "москва café", "日本最大の湖"}
	d := NewDictionary(slices.Values(c))
	for typed, want := range map[string]string{
		"Jupiter's  MOONS?":   "Jupiter's  MOONS?",
		"Is Jipiter big?":     "Is jupiter big?",
		"lkaes of ttian":      "lakes of titan",
		"makes ttian":         "makes titan",
		"jupit":               "jupiter",
		"met":                 "metres",        // the commonest
		"titan met":           "titan methane", // the one that goes with the rest
		"met ":                "met ",          // a finished word, too short to guess at
		"mathanee lakes":      "methane lakes",
		"mathune lakes":       "mathune lakes", // two edits in seven letters
		"apollo 1968":         "apollo 1968",
		"масква cafe ":        "москва café ",
		"日本の山":                "日本の山",
		"zeppelin \xff \x1b[": "zeppelin \xff \x1b[",
	} {
		if got := d.Correct(typed, c); got.Query != want || (len(got.Changes) == 0) != (typed == want) {
			t.Errorf("%q became %+v, not %q", typed, got, want)
		}
	}
}

func TestNearestAgreesWithTryingEveryWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := NewDictionary(slices.Values(rapid.SliceOf(rapid.StringMatching(`[abcé]{3,9}`)).Draw(t, "words")))
		word := rapid.StringMatching(`[abcé]{4,9}`).Draw(t, "word")
		var want []Entry
		for edits := 0; want == nil && edits <= len([]rune(word))/4; edits++ {
			for _, e := range d {
				if edlib.OSADamerauLevenshteinDistance(word, e.Word) == edits {
					want = append(want, e)
				}
			}
		}
		if got := d.nearest(word); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// BenchmarkNearest looks a slip up in a dictionary of the greatest size.
func BenchmarkNearest(b *testing.B) {
	random := rand.New(rand.NewPCG(0, 0))
	words := make([]string, 2*mostWords)
	for i := range words {
		for range 4 + random.IntN(8) {
			words[i] += string(rune('a' + random.IntN(26)))
		}
	}
	d := NewDictionary(slices.Values(words))
	for b.Loop() {
		d.nearest("enceladdus")
	}
}
