package layouts

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ddro/internal/tabular"
	"ddro/internal/textfile"
)

// longestHeading is the most words in a cell that may be a heading.
const longestHeading = 3

// start reads the first rows of a table that has no header with both an id and a text.
func (t *table) start(rows []tabular.Row) (at int, isHeader bool, err error) {
	at = tabular.BelowTitles(rows)
	if header := t.partialHeader(rows, at); header >= 0 {
		return header, true, nil
	}
	switch {
	case isNumbered(t.schema.named.Text):
		t.names = nil
		for i := range tabular.Width(rows[at:]) {
			t.names = append(t.names, "column "+strconv.Itoa(i+1))
		}
		return at, false, nil
	case len(rows[at].Cells) == 1:
		t.names = t.namesOfLines(rows)
	case t.isData(rows, at):
		t.names = t.namesOfColumns(rows[at:])
	}
	if t.names == nil {
		return 0, false, t.noHeader(rows[at])
	}
	return at, false, nil
}

// partialHeader returns the place of a header such as "title,text" or "id,title,summary", or -1.
func (t *table) partialHeader(rows []tabular.Row, first int) int {
	usual := t.schema.with(Columns{})
	for i, row := range rows[first:] {
		p := usual.match(row.Cells)
		known := len(slices.DeleteFunc([]int{p.id, p.title, p.url, p.text}, func(place int) bool { return place < 0 }))
		if !tabular.HasDigit(row.Cells[0]) && known >= 2 || i == 0 && known == 1 && startsWithHeader(rows[first:], p) {
			return first + i
		}
		if tabular.HasDigit(row.Cells[0]) && !strings.Contains(row.Cells[0], " ") {
			break // The rows have begun.
		}
	}
	return -1
}

// startsWithHeader judges a first row that has one known name. In "a,text" that may be a document of one
// word, so the row below must look different.
func startsWithHeader(rows []tabular.Row, p places) bool {
	first := rows[0].Cells[0]
	if p.has(0) || isIndex(first) {
		return true
	}
	isValue := func(cell string) bool { return isSentence(cell) || strings.Contains(cell, "://") }
	if tabular.HasDigit(first) || slices.ContainsFunc(rows[0].Cells, isValue) {
		return false
	}
	return len(rows) > 1 && slices.ContainsFunc(rows[1].Cells, func(cell string) bool {
		return tabular.HasDigit(cell) || strings.Contains(cell, " ")
	})
}

// isData tells a first row of data from prose, and from a header with unknown names.
func (t *table) isData(rows []tabular.Row, at int) bool {
	first, id := rows[at], rows[at].Cells[0]
	if isPairsHeader(first.Cells, Columns{}) || id == "" || strings.ContainsAny(id, " ,;") || first.Separator != '\t' && strings.Contains(id, `|"`) {
		return false
	}
	isProse := func(row tabular.Row) bool { return len(row.Cells) < 2 || strings.Contains(row.Cells[0], " ") }
	if first.Separator != '\t' && t.isPlainText() && (slices.ContainsFunc(rows[at:], isProse) || at > 0 && !tabular.HasDigit(id)) {
		return false
	}
	if standsOut(first, rows[at+1:]) {
		return false
	}
	if tabular.HasDigit(id) || at+1 == len(rows) {
		return true
	}
	words, below := len(strings.Fields(first.Cells[len(first.Cells)-1])), rows[at+1].Cells[0]
	return words > longestHeading || !tabular.HasDigit(below) && (words > 1 || !strings.Contains(below, " "))
}

// standsOut reports whether a first row is unlike all those below it, as a header is: a word above their
// numbers, or "sku,blurb" or "col1,col2" above their sentences.
func standsOut(first tabular.Row, below []tabular.Row) bool {
	id, last := first.Cells[0], first.Cells[len(first.Cells)-1]
	if len(below) < 2 || strings.ContainsAny(last, ".?!") {
		return false
	}
	isNumber := func(row tabular.Row) bool { return strings.Trim(row.Cells[0], "0123456789") == "" }
	isShort := func(row tabular.Row) bool { return !isSentence(row.Cells[len(row.Cells)-1]) }
	if !tabular.HasDigit(id) && !slices.ContainsFunc(below, func(row tabular.Row) bool { return !isNumber(row) }) {
		return true
	}
	areNames := !strings.Contains(last, " ") && (!tabular.HasDigit(id) || isNextName(id, first.Cells[1]))
	return areNames && len(first.Cells) == len(below[0].Cells) && !slices.ContainsFunc(below, isShort)
}

func isSentence(text string) bool { return len(strings.Fields(text)) > longestHeading }

// isNextName holds for the names that programs give columns, such as 0 and 1, or V1 and V2.
func isNextName(a, b string) bool {
	stem := strings.TrimRight(a, "01")
	return a == stem+"0" && b == stem+"1" || a == stem+"1" && b == stem+"2"
}

// namesOfColumns knows the shapes of MS MARCO and DPR. It returns nil for any other.
func (t *table) namesOfColumns(rows []tabular.Row) []string {
	width, second, third := tabular.Width(rows), 0, 0
	for _, row := range rows {
		second, third = second+len(row.Cell(1)), third+len(row.Cell(2))
	}
	url := rows[0].Cell(1)
	hasURL := strings.Contains(url, "://") || strings.Contains(rows[0].Cell(2), "://") && !strings.Contains(rows[0].Cell(2), " ")
	switch {
	case width == 2:
		return []string{"id", "text"}
	case t.schema.title == nil:
	case width == 3 && rows[0].Separator == '\t' && !hasURL && second > 2*third:
		return []string{"id", "text", "title"}
	case width == 3 && rows[0].Separator == '\t' && !hasURL && third > 2*second:
		return []string{"id", "title", "text"}
	case width == 4 && (url == "" || strings.Contains(url, "://") || strings.Contains(url, ".") && !strings.Contains(url, " ")):
		return []string{"id", "url", "title", "text"}
	}
	return nil
}

// numberedLine is a line such as "401 foreign minorities" or "Q1: foreign minorities".
var numberedLine = regexp.MustCompile(`^([Qq]?\d+)(?:[.):]\s+|[:\s]\s*)(\S.*)$`)

// namesOfLines accepts a text a line, unless the lines may be the rows of a table, or a table's ids alone.
func (t *table) namesOfLines(rows []tabular.Row) []string {
	hasSeparator := func(row tabular.Row) bool {
		return strings.ContainsAny(row.Text, "\t,;|") && !strings.HasPrefix(row.Text, `"`)
	}
	switch {
	case !t.isPlainText() && (t.onDocument != nil || slices.ContainsFunc(rows, hasSeparator)):
		return nil
	case len(rows) > 1 && !slices.ContainsFunc(rows, func(row tabular.Row) bool { return !numberedLine.MatchString(row.Text) }):
		return []string{"id", "text"}
	}
	return []string{"text"}
}

// cutLine gives a whole line the cells that namesOfLines found.
func (t *table) cutLine(row tabular.Row) tabular.Row {
	text := row.Cells[0]
	if parts := numberedLine.FindStringSubmatch(text); len(t.names) == 2 && parts != nil {
		row.Cells, row.Width = parts[1:], 2
	} else if !t.isPlainText() && len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' {
		row.Cells = []string{strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)}
	}
	return row
}

func (t *table) isPlainText() bool {
	return !slices.Contains([]string{".csv", ".tsv"}, textfile.Extension(t.path))
}

func (t *table) noHeader(first tabular.Row) error {
	advice := "add a header that names the id (" + oneOf(t.schema.id) + ") and the text (" + oneOf(t.schema.text) + ")"
	if t.schema.title != nil {
		advice += ", or set data.id_column and data.text_column to the columns' headings or, with no header, to their numbers; " +
			"for questions with their passages, set data.query_column and data.text_column"
	}
	return fmt.Errorf("cannot tell the columns from %.40q; %s", firstFew(first.Cells), advice)
}
