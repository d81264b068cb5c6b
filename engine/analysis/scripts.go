package analysis

import (
	"unicode"
	"unicode/utf8"
)

// A Script is how a character's writing system is cut into terms.
type Script int

const (
	// Spaced scripts are cut into words. Digits and punctuation of any script count as Spaced.
	Spaced Script = iota
	// Syllables are Chinese, Japanese and Korean: each character is a term, and so is each pair.
	Syllables
	// Letters are Thai, Lao, Khmer and Burmese, vowel and tone marks included: each pair is a term.
	Letters
)

// ScriptOf classes a character.
func ScriptOf(r rune) Script {
	const firstThai, longVowel = '\u0e00', 'ー' // Unicode gives the long vowel of both kanas to neither
	switch {
	case r < firstThai:
		return Spaced
	case r == longVowel || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) && unicode.In(r, unicode.L, unicode.Nl):
		return Syllables
	case unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) && unicode.In(r, unicode.L, unicode.M):
		return Letters
	}
	return Spaced
}

// IsGram reports whether one of [Words] is a character or a pair of them, and not a word.
func IsGram(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return ScriptOf(first) != Spaced
}

// IsCharacter reports whether one of [Words] is a gram of one character.
func IsCharacter(word string) bool {
	_, size := utf8.DecodeRuneInString(word)
	return size == len(word) && IsGram(word)
}

// WordLength is about how many characters a word has, in a script that is not Spaced.
func (s Script) WordLength() int {
	if s == Letters {
		return 4
	}
	return 2
}
