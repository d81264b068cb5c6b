package analysis

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func words(text string) (all []string) {
	for word := range Words(text) {
		all = append(all, string(word))
	}
	return all
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"Saturn's ﬁrst CAFE\u0301 x-15\r\nΣΟΦ": "saturn s first café x 15 σοφ",
		"in東京都2020年、京":                         "in 東 東京 京 京都 都 2020 年 京",
		"ﾀﾜｰは":                                 "タ タワ ワ ワー ー ーは は",
		"葛\ufe00城 co\u00adoperate":             "葛 葛城 城 cooperate",
		"실을 만든":                                "실 실을 을 만 만든 든",
		"ข้าว ๒๕ ปี":                           "ข้ ้า าว ๒๕ ปี",
		"हिन्दी भाषा":                          "हिन्दी भाषा",
		"?! \xff \u0301":                       "",
	} {
		if got := strings.Join(words(text), " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestAnyPartOfAnUnspacedTextHasOnlyItsTerms(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := []rune(rapid.StringMatching(`[กขาเิ东京はター한국]{2,20}`).Draw(t, "text"))
		from := rapid.IntRange(0, len(text)-2).Draw(t, "from")
		part := words(string(text[from:rapid.IntRange(from+2, len(text)).Draw(t, "to")]))
		whole := words(string(text))
		if len(part) == 0 || slices.ContainsFunc(part, func(word string) bool { return !slices.Contains(whole, word) }) {
			t.Fatalf("%q is not among %q", part, whole)
		}
	})
}

func TestAQueryFindsItsWord(t *testing.T) {
	for _, c := range []struct {
		stemmer         Stemmer
		document, query string
		found           bool
	}{
		{English, "açaí pâté", "acai pate", true},
		{English, "resumed naive", "résumé naïve", true},
		{"", "Straße Łódź Việt", "strasse lodz viet", true},
		{"portuguese", "açaí", "acai", true},
		{English, "أصله مشـــروب", "اصله مشروب", true},
		{"spanish", "información", "informacion", true}, //nolint:misspell // Spanish
		{"spanish", "información", "informaciones", true},
		{"french", "chevaux", "cheval", true},
		{"german", "Häuser", "Haus", true},
		{"russian", "красный", "красная", true},
		{English, "chevaux", "cheval", false},
		{"", "lakes", "lake", false},
		{English, "ข้าว", "ข่าว", false}, // rice and news differ by a tone mark
		{English, "がき", "かき", false},
		{English, "काम", "कम", false},
	} {
		lexicon := NewLexicon(c.stemmer)
		added := lexicon.Add(c.document)
		if found := slices.Equal(lexicon.Find(c.query), added); found != c.found {
			t.Errorf("%q for %q under %q: found is %t", c.query, c.document, c.stemmer, found)
		}
	}
}

func TestFields(t *testing.T) {
	got := strings.Join(Fields(" a  b,\n东京都的AB人 방앗간에서 เตาเผาทำให้"), "|")
	if want := "a |b, |东京|都的AB|人 |방앗간에서 |เตาเ|ผาทำ|ให้ "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Opening("东京都的人", 2); got != "东京都的" {
		t.Errorf("the opening is %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[ab \nกาิ东は한]*`).Draw(t, "text")
		if got := Join(Fields(text)); got != strings.Join(strings.Fields(text), " ") {
			t.Fatalf("%q came back as %q", text, got)
		}
	})
}

func TestChainLeavesOutCharacters(t *testing.T) {
	lexicon := NewLexicon(English)
	var got []string
	for _, term := range lexicon.Chain(lexicon.Add("a 東京都")) {
		got = append(got, lexicon.Spellings[term])
	}
	if strings.Join(got, " ") != "a 東京 京都" {
		t.Error(got)
	}
}
