// Package analysis cuts text into the terms that lexical scorers count.
package analysis

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// Words yields the runs of letters and digits in the texts, in lower case and NFKC. Chinese and
// Japanese, which have no spaces, go character by character. A word is valid until the next.
func Words(texts ...string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		word := make([]byte, 0, 64)
		flush := func() bool {
			more := len(word) == 0 || yield(word)
			word = word[:0]
			return more
		}
		for _, text := range texts {
			for _, r := range norm.NFKC.String(text) {
				switch {
				case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
					word = append(word, byte(r))
				case r >= 0x3000 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
					if !flush() {
						return
					}
					word = utf8.AppendRune(word, r)
					if !flush() {
						return
					}
				case r != ' ' && (unicode.IsLetter(r) || unicode.IsDigit(r) || len(word) > 0 && unicode.IsMark(r)):
					word = utf8.AppendRune(word, unicode.ToLower(r))
				case !flush():
					return
				}
			}
			if !flush() {
				return
			}
		}
	}
}

// Stem is the English Snowball stem of a word in lower case.
func Stem(word []byte) []byte {
	const longestWord = 64 // the stemmer takes quadratic time
	if len(word) > longestWord {
		return word
	}
	env := snowballstem.NewEnv(string(word))
	english.Stem(env)
	return []byte(env.Current())
}
