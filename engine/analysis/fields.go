package analysis

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Fields cuts a text, as it is written, into the parts that a pseudo-query keeps or drops: at blanks and, in
// a script that has none between words, after about a word's length. A part that a blank ended ends in a space.
func Fields(text string) []string { return slices.Collect(fields(text)) }

// Join is the text of some of [Fields].
func Join(fields []string) string { return strings.TrimSuffix(strings.Join(fields, ""), " ") }

// Opening is the text of the first n fields.
func Opening(text string, n int) string {
	var first []string
	for field := range fields(text) {
		if len(first) == n {
			break
		}
		first = append(first, field)
	}
	return Join(first)
}

func fields(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for phrase := range strings.FieldsSeq(text) {
			start, length := 0, 0
			for at, r := range phrase {
				script := ScriptOf(r)
				if script == Spaced || unicode.In(r, unicode.M, unicode.Hangul) {
					continue
				}
				if length >= script.WordLength() {
					if !yield(phrase[start:at]) {
						return
					}
					start, length = at, 0
				}
				length++
			}
			if !yield(phrase[start:] + " ") {
				return
			}
		}
	}
}
