package text

import (
	"cmp"
	"fmt"
	"slices"
)

// An addedToken is matched whole, before the text is split into words.
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"`
	LStrip     bool   `json:"lstrip"`
	RStrip     bool   `json:"rstrip"`
	Normalized bool   `json:"normalized"`
	Special    bool   `json:"special"`
}

type addedTokens struct {
	ids     map[string]int32
	lengths [256][]int // by first byte, longest first
}

func controlTokens() []addedToken {
	tokens := make([]addedToken, len(controlPieces))
	for id, piece := range controlPieces {
		tokens[id] = addedToken{ID: int32(id), Content: piece, Special: true}
	}
	return tokens
}

// add records tokens that either repeat the vocabulary or continue it.
func (t *Tokenizer) add(tokens []addedToken) error {
	t.added.ids = make(map[string]int32, len(tokens))
	for _, token := range slices.SortedStableFunc(slices.Values(tokens), func(a, b addedToken) int { return cmp.Compare(a.ID, b.ID) }) {
		if _, known := t.ids[token.Content]; !known && int(token.ID) == len(t.pieces) {
			t.pieces = append(t.pieces, token.Content)
			t.ids[token.Content] = token.ID
		}
		if token.Content == "" || t.Piece(token.ID) != token.Content {
			return fmt.Errorf("the added token %.40q has id %d, which neither repeats the vocabulary nor follows its %d tokens: use the tokenizer files of one checkpoint",
				token.Content, token.ID, len(t.pieces))
		}
		t.added.ids[token.Content] = token.ID
		if lengths := &t.added.lengths[token.Content[0]]; !slices.Contains(*lengths, len(token.Content)) {
			*lengths = append(*lengths, len(token.Content))
			slices.SortFunc(*lengths, func(a, b int) int { return b - a })
		}
	}
	return nil
}

// cut splits text around its first added token. If it has none, id is -1.
func (a *addedTokens) cut(text string) (before string, id int32, after string) {
	for i := range len(text) {
		for _, length := range a.lengths[text[i]] {
			if i+length > len(text) {
				continue
			}
			if id, ok := a.ids[text[i:i+length]]; ok {
				return text[:i], id, text[i+length:]
			}
		}
	}
	return text, -1, ""
}
