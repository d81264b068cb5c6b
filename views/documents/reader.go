package documents

import (
	"slices"
	"strings"
	"unicode"

	"ddro/internal/table"
	"ddro/views/collection"
	"ddro/views/layout"
	"ddro/views/theme"
)

// The most bytes of a document that are laid out. Copying gives it whole.
const readable = 20000

// Reader shows a document's text, with a query's words picked out.
type Reader struct {
	Scroll layout.Scroll
	page   page
	lines  []string
}

type page struct {
	doc, width, height int
	docid, query       string
}

// Lines draws a document under its URL and its docid, which may be empty.
func (r *Reader) Lines(w, h int, c *collection.Collection, doc int, docid, query string) []string {
	if p := (page{doc, w, h, docid, query}); p != r.page || r.lines == nil {
		if doc != r.page.doc {
			r.Scroll.Top = 0
		}
		r.page, r.lines = p, p.layOut(c)
	}
	return r.Scroll.Lines(r.lines, h)
}

func (p page) layOut(c *collection.Collection) []string {
	d := c.Document(p.doc)
	var facts []string
	above := 0 // how many of them stand above the text: all, or on a small screen the docid, or none
	for _, fact := range [][2]string{{"docid ", p.docid}, {"url   ", d.URL}, {"id    ", d.ID}} {
		if fact[1] == "" {
			continue
		}
		for i, line := range layout.Wrap(table.Plain(fact[1][:min(len(fact[1]), 1000)]), p.width-6) {
			if i > 0 {
				fact[0] = layout.Spaces(6)
			}
			facts = append(facts, theme.Dim.Paint(fact[0]+line))
		}
		if p.height >= 12 || p.height >= 8 && fact[1] == p.docid {
			above = len(facts)
		}
	}
	text := d.Text
	if len(text) > readable {
		text = strings.ToValidUTF8(text[:readable], "") + " … (y copies it whole)"
	}
	wanted := map[string]bool{}
	for _, word := range strings.Fields(p.query) {
		if key := stem(word); len(key) > 2 && !strings.Contains(commonWords, " "+key+" ") {
			wanted[key] = true
		}
	}
	var lines []string
	for paragraph := range strings.Lines(text) {
		for _, line := range layout.Wrap(table.Plain(strings.TrimSpace(paragraph)), min(p.width, 100)) {
			words := strings.Split(line, " ")
			for i, word := range words {
				if len(wanted) > 0 && wanted[stem(word)] {
					words[i] = theme.Accent.Strong(word)
				}
			}
			lines = append(lines, strings.Join(words, " "))
		}
	}
	if len(lines) == 0 {
		lines = []string{theme.Dim.Paint("It has no text.")}
	}
	if above == len(facts) {
		return slices.Concat(facts, []string{""}, lines)
	}
	return slices.Concat(facts[:above], lines, []string{""}, facts[above:])
}

// commonWords, as stem leaves them, are not worth picking out.
const commonWords = " the and are for from how that thi what when where which who whose why with doe did can have were "

func stem(word string) string {
	word = strings.TrimFunc(strings.ToLower(word), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "s")
}
