package text

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An addedToken is matched whole, before the text is split into words.
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"` // it does not match inside a word
	LStrip     bool   `json:"lstrip"`      // it takes the blanks before it
	RStrip     bool   `json:"rstrip"`      // and those after it
	Normalized bool   `json:"normalized"`  // it is matched after normalising, and not in the text as written
	Special    bool   `json:"special"`
}

// addedTokens finds tokens in a text.
type addedTokens struct {
	bySpelling map[string]addedToken
	lengths    [256][]int // by first byte, longest first
}

func controlTokens() []addedToken {
	tokens := make([]addedToken, len(controlPieces))
	for id, piece := range controlPieces {
		tokens[id] = addedToken{ID: int32(id), Content: piece, Special: true}
	}
	return tokens
}

// add records tokens that either repeat the vocabulary or continue it.
func (t *Tokenizer) add(tokens []addedToken, normalizer splitter) error {
	for _, token := range slices.SortedStableFunc(slices.Values(tokens), func(a, b addedToken) int { return cmp.Compare(a.ID, b.ID) }) {
		if _, known := t.ids[token.Content]; !known && int(token.ID) == len(t.pieces) {
			t.pieces = append(t.pieces, token.Content)
			t.ids[token.Content] = token.ID
		}
		if token.Content == "" || t.Piece(token.ID) != token.Content {
			return fmt.Errorf("the added token %.40q has id %d, which neither repeats the vocabulary nor follows its %d tokens: use the tokenizer files of one checkpoint",
				token.Content, token.ID, len(t.pieces))
		}
		if token.Normalized {
			t.normalizedTokens.put(normalizer.rewrite(token.Content), token)
		} else {
			t.literalTokens.put(token.Content, token)
		}
	}
	return nil
}

func (a *addedTokens) put(spelling string, token addedToken) {
	if spelling == "" {
		return
	}
	if a.bySpelling == nil {
		a.bySpelling = map[string]addedToken{}
	}
	a.bySpelling[spelling] = token
	if lengths := &a.lengths[spelling[0]]; !slices.Contains(*lengths, len(spelling)) {
		*lengths = append(*lengths, len(spelling))
		slices.SortFunc(*lengths, func(a, b int) int { return b - a })
	}
}

// noToken follows the last section of a text.
const noToken = -1

// sections yields the text before each added token with that token's id, and then the rest with noToken.
func (a *addedTokens) sections(text string) iter.Seq2[string, int32] {
	return func(yield func(string, int32) bool) {
		from := 0
		for at := 0; at < len(text); {
			token, length := a.longestPrefix(text[at:])
			if length == 0 || token.SingleWord && touchesWord(text[:at], text[at+length:]) {
				at += max(length, 1)
				continue
			}
			before, after := text[from:at], text[at+length:]
			if token.LStrip {
				before = strings.TrimRightFunc(before, unicode.IsSpace)
			}
			if token.RStrip {
				after = strings.TrimLeftFunc(after, unicode.IsSpace)
			}
			if !yield(before, token.ID) {
				return
			}
			from = len(text) - len(after)
			at = from
		}
		yield(text[from:], noToken)
	}
}

// longestPrefix gives the length 0 if the text starts with no token.
func (a *addedTokens) longestPrefix(text string) (token addedToken, length int) {
	for _, length := range a.lengths[text[0]] {
		if length > len(text) {
			continue
		}
		if token, ok := a.bySpelling[text[:length]]; ok {
			return token, length
		}
	}
	return addedToken{}, 0
}

// touchesWord reports whether a character of the Unicode class \w lies on either side of a match.
func touchesWord(before, after string) bool {
	word := []*unicode.RangeTable{unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic, unicode.Join_Control}
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return unicode.In(last, word...) || unicode.In(next, word...)
}
