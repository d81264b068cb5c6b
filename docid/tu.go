// Package docid makes and stores the identifiers that a generative retriever
// writes: TU (title and URL) and PQ (product quantisation) docids, the table
// that pairs them with documents, and the trie that constrains beam search.
package docid

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// FirstWords is how much of its text names a document that has no title or URL.
const FirstWords = 12

var (
	urlMarks       = strings.NewReplacer("https://", "", "http://", "", "-", " ")
	genericSegment = []string{"index", "page", "item", "view", "default", "home"}
)

// TU returns the text of a document's title-and-URL docid, in lower case.
//
// If more than half of the URL's segments are descriptive, it is the path
// reversed and then the domain; otherwise the title and then the domain. A
// document with neither title nor URL is named by its first words, and an
// entirely empty one by "".
func TU(title, url, text string) string {
	url = urlMarks.Replace(strings.ToLower(strings.TrimSpace(url)))
	segments := strings.FieldsFunc(url, func(r rune) bool { return r == '/' })
	descriptive := 0
	for _, segment := range segments {
		if describes(segment) {
			descriptive++
		}
	}
	name := strings.ToLower(title)
	switch {
	case 2*descriptive > len(segments):
		slices.Reverse(segments)
		name = strings.Join(segments, " ")
	case len(segments) > 0:
		name += " " + segments[0]
	}
	words := strings.Fields(name)
	if len(words) == 0 {
		for word := range strings.FieldsSeq(text) {
			words = append(words, strings.ToLower(word))
			if len(words) == FirstWords {
				break
			}
		}
	}
	return strings.Join(words, " ")
}

func describes(segment string) bool {
	numeric := !strings.ContainsFunc(segment, func(r rune) bool { return !unicode.IsNumber(r) })
	return !numeric && utf8.RuneCountInString(segment) > 2 && !slices.Contains(genericSegment, segment)
}
