package text

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func build(t testing.TB, options BuildOptions, texts ...string) *Tokenizer {
	t.Helper()
	tokenizer, err := Build(slices.Values(texts), options)
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func wantSpellings(t *testing.T, tokenizer *Tokenizer, spellings map[string]string) {
	t.Helper()
	for text, want := range spellings {
		var got []string
		for _, id := range tokenizer.Encode(text) {
			got = append(got, tokenizer.Piece(id))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q is spelt %q, want %q", text, got, want)
		}
	}
}

func TestBuiltSpellings(t *testing.T) {
	tokenizer := build(t, BuildOptions{Words: 100, Keep: []string{"Saturn's pneumonoultramicroscopic"}},
		"A volcano, a café, a Straße; not a note.", "東京タワー はじめて हिन्दी Οδός 한국어")
	wantSpellings(t, tokenizer, map[string]string{
		"Volcanoes?":                        "▁volcano es",
		"notes":                             "▁note s",
		"CAFE cafe\u0301-STRASSE":           "▁cafe ▁cafe ▁strasse",
		"saturn" + strings.Repeat(" ", 100): "▁saturn",
		"a\r\nnote":                         "▁a ▁note",
		"pneumonoultramicroscopic":          "▁pneumonoultramicroscopic",
		"pneumonoultramicroscopically":      "▁pneumonoultramicroscopic ally",
		"1987":                              "▁19 87",
		"zqx":                               "▁z q x",
		"京東volcanoじ":                        "▁京 ▁京 東 ▁東 ▁volcano ▁じ",
		"हिन्दी ΟΔΟΣ 한국어":                   "▁हिन्दी ▁οδοσ ▁한 ▁한국 ▁국 ▁국어 ▁어",
		"жж":                                "▁ <unk>",
		"?! \xff":                           "",
	})
	for n := range 100 {
		wantSpellings(t, tokenizer, map[string]string{strconv.Itoa(n): "▁" + strconv.Itoa(n)})
	}
}

func TestWordsKeepsTheMostFrequent(t *testing.T) {
	tokenizer := build(t, BuildOptions{Words: 2, Keep: []string{"gnu"}}, "owl cat cat", "fox Fox FOX")
	wantSpellings(t, tokenizer, map[string]string{"fox cat gnu owl": "▁fox ▁cat ▁gnu ▁o w l"})
	if _, err := Build(slices.Values([]string{"a"}), BuildOptions{Words: -1}); err == nil {
		t.Error("a negative size was accepted")
	}
}

func TestSplitInflections(t *testing.T) {
	const corpus = `moon moons ring rings volcano volcanoes orbit orbited orbiting run running quick quickly
		create created creates creating city cities build building buildings hop hope hoped hoping
		ear early see seed the thing mar mars glas glass`
	options := BuildOptions{Words: 100, Keep: []string{"Mars"}, SplitInflections: true}
	wantSpellings(t, build(t, options, corpus), map[string]string{
		"moon moons rings volcanoes":       "▁moon ▁moon s ▁ring s ▁volcano es",
		"orbited orbiting running quickly": "▁orbit ed ▁orbit ing ▁run ning ▁quick ly",
		"create created creates creating":  "▁creat e ▁creat ed ▁creat es ▁creat ing",
		"city cities buildings":            "▁cit y ▁cit ies ▁build ings",
		"hop hope hoped hoping":            "▁hop ▁hope ▁hope d ▁hoping",
		"early seed thing mars glass":      "▁early ▁seed ▁thing ▁mars ▁glass",
	})
	options.SplitInflections = false
	wantSpellings(t, build(t, options, corpus), map[string]string{"moons creating cities": "▁moons ▁creating ▁cities"})
}

func TestBuiltVocabularyProperties(t *testing.T) {
	word := rapid.StringMatching(`[abt]{1,3}(ab){0,12}(|s|es|e|ed|ing|y|ies|ly)`)
	rapid.Check(t, func(r *rapid.T) {
		words := rapid.SliceOfN(word, 1, 30).Draw(r, "words")
		options := BuildOptions{Words: 30, Keep: rapid.SliceOfN(word, 0, 5).Draw(r, "keep"), SplitInflections: rapid.Bool().Draw(r, "split")}
		tokenizer := build(t, options, words...)
		if shuffled := build(t, options, rapid.Permutation(words).Draw(r, "order")...); !slices.Equal(shuffled.pieces, tokenizer.pieces) {
			r.Fatal("the vocabulary depends on the order of the texts")
		}
		whole := options.Keep
		if !options.SplitInflections {
			whole = slices.Concat(whole, words)
		}
		for _, word := range whole {
			if ids := tokenizer.Encode(word); len(ids) != 1 {
				r.Fatalf("the known word %q is %v", word, ids)
			}
		}
		text := strings.Join(rapid.SliceOf(word).Draw(r, "text"), " ")
		if got := tokenizer.Decode(tokenizer.Encode(text)); got != text {
			r.Fatalf("%q came back as %q", text, got)
		}
	})
}

func TestAddedStemsKnowTheFormsThatTheTextsLack(t *testing.T) {
	tokenizer, err := Build(slices.Values([]string{"volcanoes erupted near cities"}), BuildOptions{Words: 100, AddStems: true})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, token := range tokenizer.Encode("volcano erupts city cities") {
		got = append(got, tokenizer.Piece(token))
	}
	if want := []string{"▁volcano", "▁erupt", "s", "▁city", "▁cities"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
