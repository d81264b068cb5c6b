package columns

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

var (
	queryHeaders = []string{"queryid", "qid", "topicid", "questionid", "queryno", "query", "topic", "question"}
	docHeaders   = []string{"corpusid", "docid", "documentid", "docno", "did", "pid", "passageid", "doc", "document", "passage"}
)

// "q1, d1, 1" also splits at blanks, so those come last.
var separators = []rune{';', ',', blanks}

// detect finds the layout of a file from its first lines, and the index of the
// first row among them. With an error, the index is that of the line at fault.
func detect(head []line, kind Kind) (*layout, int, error) {
	for i, candidate := range head {
		l := named(candidate.text, kind)
		if l == nil {
			continue
		}
		for j, above := range head[:i] {
			if _, err := l.parse(above.text); err == nil && l.resemblesRow(above.text, head[i:]) {
				return nil, j, fmt.Errorf("a row stands above the header on line %d: move it below, or delete it", candidate.number)
			}
		}
		return l, i + 1, nil
	}
	l := likeliest(head, kind)
	if l == nil {
		at := max(0, slices.IndexFunc(head, func(l line) bool { return hasDigit(l.text) }))
		return nil, at, unreadable(head[at].text, kind)
	}
	for i, candidate := range head {
		if l.resemblesRow(candidate.text, head[i+1:]) {
			return l, i, nil // A faulty row is reported when it is read.
		}
		row, err := l.parse(candidate.text)
		switch {
		case err != nil && l.contradicts(candidate.text):
			return nil, i, fmt.Errorf("cannot tell the columns from the header %.80q: name them query-id, corpus-id and %s", candidate.text, kind.Columns[0].Headers[0])
		case err != nil: // a title, or a header in other words
		case !l.resemblesRow(head[len(head)-1].text, nil):
			return l, i, nil // It looks no less like a row than the rest.
		case row.Value < 1900: // else a title that ends in a year
			return nil, i, fmt.Errorf(`%.80q may be a title or a row: begin a title with "# ", or put a header above the rows`, candidate.text)
		}
	}
	return l, 0, nil
}

// unreadable explains a row that no layout reads, by one of its width if there is one.
func unreadable(text string, kind Kind) error {
	for _, separator := range separators {
		for _, form := range kind.Forms {
			if l := (&layout{Form: form, kind: kind, separator: separator}); len(l.split(text)) == l.Width {
				_, err := l.parse(text)
				return err
			}
		}
	}
	return fmt.Errorf("%.80q has the wrong number of columns: %s", text, kind.Advice)
}

// named returns the layout that text describes, or nil if it is no header.
func named(text string, kind Kind) *layout {
	if words := strings.Fields(text); trecLike(words) && hasDigit(words[3]) {
		return nil
	}
	for _, separator := range separators {
		l := &layout{kind: kind, separator: separator, header: []string{}}
		l.header = l.split(text)
		l.Width, l.query, l.Doc = len(l.header), find(l.header, queryHeaders), find(l.header, docHeaders)
		if l.query < 0 || l.Doc < 0 {
			continue
		}
		for _, l.Column = range kind.Columns {
			l.Value = find(l.header, l.Column.Headers)
			if l.Value >= 0 {
				return l
			}
		}
	}
	return nil
}

// find returns the place of the likeliest of names in a header, or -1.
func find(header, names []string) int {
	for _, name := range names {
		for i, field := range header {
			letters := strings.Map(func(r rune) rune {
				if unicode.IsLetter(r) || unicode.IsDigit(r) {
					return unicode.ToLower(r)
				}
				return -1
			}, field)
			if letters == name {
				return i
			}
		}
	}
	return -1
}

// likeliest returns the headerless layout that reads the most lines, or nil.
func likeliest(head []line, kind Kind) *layout {
	order := slices.Clone(separators)
	if trecLike(strings.Fields(head[len(head)-1].text)) {
		slices.Reverse(order) // Its ids may hold commas.
	}
	var best *layout
	most := 0
	for _, separator := range order {
		for _, form := range kind.Forms {
			l := &layout{Form: form, kind: kind, separator: separator}
			votes := 0
			for i, candidate := range head {
				if _, err := l.parse(candidate.text); err == nil {
					votes += 2
					if i == 0 && !l.resemblesRow(candidate.text, head[1:]) {
						votes-- // It may be a title such as "Judgements of 2024".
					}
				}
			}
			if votes > most {
				best, most = l, votes
			}
		}
	}
	return best
}

// resemblesRow tells a row, perhaps a faulty one, from a title, which may be skipped.
func (l *layout) resemblesRow(text string, below []line) bool {
	fields := l.split(text)
	if len(fields) <= l.query {
		return false
	}
	query := fields[l.query]
	for _, other := range below {
		if row, err := l.parse(other.text); err == nil && row.Query == query {
			return true
		}
	}
	if l.separator == blanks && !strings.Contains(text, "\t") {
		return len(fields) > 1 && (hasDigit(query) && hasDigit(strings.Join(fields[1:], "")) || fields[1] == "0" || fields[1] == "Q0")
	}
	return len(fields) > 1 && hasDigit(query) || len(fields) >= l.Width && hasDigit(text)
}

// contradicts tells whether text is a header, known only in part, that puts a
// column where this layout has another.
func (l *layout) contradicts(text string) bool {
	fields := l.split(text)
	if len(fields) != l.Width || l.separator == blanks && !strings.Contains(text, "\t") {
		return false
	}
	misplaced := func(names []string, place int) bool {
		at := find(fields, names)
		return at >= 0 && at != place
	}
	for _, column := range l.kind.Columns {
		if column != l.Column && find(fields, column.Headers) == l.Value {
			return true
		}
	}
	return misplaced(queryHeaders, l.query) || misplaced(docHeaders, l.Doc) || misplaced(l.Column.Headers, l.Value)
}
