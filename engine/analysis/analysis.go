// Package analysis cuts text into the terms that lexical scorers count, and that a model from scratch reads.
//
// A word is a run of letters and digits. Where spaces do not part a script's words, or its words carry
// their particles as in Korean, overlapping pairs of characters stand in for words, and need no dictionary.
package analysis

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Version rises when the same text would give other terms. It is part of the key of every cache of them.
const Version = 2

// Words yields the texts' words and grams, in lower case and NFKC: "Ab東京都" gives ab, 東, 東京, 京, 京都
// and 都. They still have their accents. A word is valid until the next.
func Words(texts ...string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		c := cutter{yield: yield, word: make([]byte, 0, 64)}
		for _, text := range texts {
			for _, r := range norm.NFKC.String(text) {
				if 'a' <= r && r <= 'z' {
					c.extend(r)
				} else if !c.read(r) {
					return
				}
			}
			if !c.read(' ') {
				return
			}
		}
	}
}

// A cutter's methods report whether the caller wants more words.
type cutter struct {
	yield    func([]byte) bool
	word     []byte
	previous rune // the character just read, if it is one that is paired
}

func (c *cutter) read(r rune) bool {
	switch script := ScriptOf(r); {
	case script != Spaced:
		return c.endWord() && c.pair(r, script)
	case isInvisible(r):
		return true
	case r != ' ' && (unicode.IsLetter(r) || unicode.IsDigit(r) || len(c.word) > 0 && unicode.IsMark(r)):
		c.extend(unicode.ToLower(r))
		return true
	}
	c.previous = 0
	return c.endWord()
}

func (c *cutter) extend(r rune) { c.word, c.previous = utf8.AppendRune(c.word, r), 0 }

func (c *cutter) endWord() bool {
	more := len(c.word) == 0 || c.yield(c.word)
	c.word = c.word[:0]
	return more
}

// pair yields a character with the one before it, and then alone if it means something alone.
func (c *cutter) pair(r rune, script Script) bool {
	if c.previous != 0 {
		c.word = utf8.AppendRune(utf8.AppendRune(c.word, c.previous), r)
		if !c.endWord() {
			return false
		}
	}
	c.previous = r
	if script == Syllables {
		c.word = utf8.AppendRune(c.word, r)
	}
	return c.endWord()
}

// isInvisible is true of the soft hyphen and the variation selectors, which part no words.
func isInvisible(r rune) bool { return r == '\u00ad' || '\ufe00' <= r && r <= '\ufe0f' }
