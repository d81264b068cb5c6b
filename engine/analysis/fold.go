package analysis

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Accents matches the marks that folding drops: those of Latin, Greek, Cyrillic, Hebrew and Arabic, and the
// invisible characters. In Indic and South-East Asian scripts marks are vowels, and they stay.
const Accents = "[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u0655\u0670\u00ad\ufe00-\ufe0f]"

// Plain pairs each letter that has no accent to drop with how it is typed on a keyboard that lacks it.
var Plain = [][]string{{"ß", "ss"}, {"ς", "σ"}, {"ı", "i"}, {"ø", "o"}, {"ł", "l"}, {"đ", "d"}, {"æ", "ae"}, {"œ", "oe"}}

var (
	accents = regexp.MustCompile(Accents)
	plain   = strings.NewReplacer(slices.Concat(Plain...)...)
)

// Fold gives one of [Words] without its accents. It may return the word itself.
func Fold(word []byte) []byte {
	isASCII := !slices.ContainsFunc(word, func(b byte) bool { return b >= utf8.RuneSelf })
	if first, _ := utf8.DecodeRune(word); isASCII || ScriptOf(first) != Spaced {
		return word
	}
	bare := norm.NFC.Bytes(accents.ReplaceAll(norm.NFD.Bytes(word), nil))
	return []byte(plain.Replace(string(bare)))
}
