package text

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ddro/engine/analysis"
)

func TestTokensAreTheAnalysersWords(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringMatching(`([กขำเក東京𠮷はがター한국aÉß1 ,<>]|ขี้){0,30}`).Draw(r, "text") + " กข東"
		tokenizer := build(t, BuildOptions{Words: 1000}, text)
		var got, want []string
		for _, id := range tokenizer.Encode(text) {
			got = append(got, tokenizer.Piece(id))
		}
		for word := range analysis.Words(text) {
			want = append(want, boundary+string(analysis.Fold(word)))
		}
		if !slices.Equal(got, want) {
			r.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestWordStarts(t *testing.T) {
	const thai = "เครื่องทอผ้าเปลี่ยนเส้นด้ายให้เป็นผืนผ้าและเตาเผาทำให้ดินเหนียวแข็งด้วยความร้อน"
	tokenizer := build(t, BuildOptions{Words: 1000}, thai, "moon 東京")
	count := func(text string) (starts int) {
		for _, id := range tokenizer.Encode(text) {
			if tokenizer.WordStarts()[id] {
				starts++
			}
		}
		return starts
	}
	// The sentence has 21 words.
	if words := count(thai); words < 12 || words > 30 || count("moons moon 東") != 2 {
		t.Errorf("%d words in Thai, and %d in English", words, count("moons moon 東"))
	}
}
