package records

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"ddro/internal/textfile"
)

var separators = []struct {
	mark   string
	format string
}{{"\t", "TSV"}, {",", "CSV"}, {";", "CSV with semicolons"}, {"|", "CSV with bars"}}

// table is the shape of a file of rows.
type table struct {
	format    string
	separator string
	names     []string
	hasHeader bool
	start     int // the line of the header, or else of the first row
}

func (r *reader) readTable(opening []textfile.Line) (string, error) {
	t, found := r.findHeader(opening)
	if !found {
		t, found = r.findHeaderless(opening)
	}
	if !found {
		return "", r.lines.at(opening[0].Number, r.noHeader(opening[0].Text))
	}
	if t.start > opening[0].Number {
		t.format += fmt.Sprintf(", from line %d", t.start)
	}
	r.lines.skipTo(t.start)
	c := r.choose(t.names)
	for line, more := r.lines.next(); more; line, more = r.lines.next() {
		cells, err := t.row(line.Text, r.lines)
		if err != nil {
			return "", r.lines.at(line.Number, err)
		}
		used := len(trimEmpty(cells))
		if used == 0 || t.isHeader(cells) {
			continue
		}
		if used > len(t.names) || len(cells) <= max(c.id, c.text) {
			return "", r.lines.at(line.Number, fmt.Errorf(
				"expected %d cells (%.100q) but found %d; put quotes around any text that holds %q or a line break",
				len(t.names), strings.Join(t.names, ", "), len(cells), t.separator))
		}
		if err := r.emit(line.Number, c, cells); err != nil {
			return "", err
		}
	}
	return t.format, nil
}

// isHeader holds again in the middle of files that were joined end to end.
func (t table) isHeader(cells []string) bool {
	return t.hasHeader && slices.EqualFunc(trimEmpty(cells), t.names, func(cell, name string) bool {
		return strings.Trim(cell, " \ufeff") == strings.TrimSpace(name)
	})
}

// findHeader looks for the first row that names an id and a text; what is above it is a title.
func (r *reader) findHeader(opening []textfile.Line) (table, bool) {
	for _, line := range opening {
		for _, separator := range separators {
			cells, _ := splitCells(line.Text, separator.mark)
			if c := r.schema.match(cells); c.id >= 0 && c.text >= 0 {
				return table{separator.format, separator.mark, trimEmpty(cells), true, line.Number}, true
			}
		}
	}
	return table{}, false
}

// findHeaderless accepts MS MARCO's shapes, under any title rows of a single cell.
func (r *reader) findHeaderless(opening []textfile.Line) (table, bool) {
	var best table
	most := 0
	for _, separator := range separators {
		rows, start, width := r.cut(opening, separator.mark)
		if names := r.schema.Headerless[width]; len(rows) > most && names != nil && r.isData(rows, names) {
			best, most = table{separator.format + " without a header", separator.mark, names, false, start}, len(rows)
		}
		if separator.mark == "\t" && len(rows) > 0 {
			break // the other marks are then only punctuation in the text
		}
	}
	return best, most > 0
}

// cut returns the rows that have several cells, the line of the first, and its width without padding.
func (r *reader) cut(opening []textfile.Line, separator string) (rows [][]string, start, width int) {
	for _, line := range opening {
		cells, _ := splitCells(line.Text, separator)
		if raw := strings.Split(line.Text, "\t"); separator == "\t" && len(raw) > len(cells) && r.schema.Headerless[len(raw)] != nil {
			cells = raw
		}
		if used := len(trimEmpty(cells)); used > 1 {
			rows, start = append(rows, cells), cmp.Or(start, line.Number)
			width = min(max(width, used), len(rows[0]))
		}
	}
	return rows, start, width
}

// isData tells a first row of data from prose, from a header with unknown names, and from other orders of columns.
func (r *reader) isData(rows [][]string, names []string) bool {
	hasDigit := func(row []string) bool { return strings.ContainsFunc(row[0], unicode.IsDigit) }
	if strings.ContainsAny(strings.TrimSpace(rows[0][0]), " ,;") || r.schema.match(rows[0][:1]) != (columns{-1, -1, -1, -1}) {
		return false
	}
	oneWord := !strings.Contains(strings.TrimSpace(rows[0][len(names)-1]), " ")
	if len(rows) > 1 && oneWord && !hasDigit(rows[0]) && hasDigit(rows[1]) {
		return false
	}
	if at := slices.Index(names, "url"); at >= 0 {
		url := strings.TrimSpace(rows[0][at])
		return url == "" || strings.Contains(url, "://") || strings.Contains(url, ".") && !strings.Contains(url, " ")
	}
	return true
}

func (r *reader) noHeader(first string) error {
	var shapes []string
	for _, width := range slices.Sorted(maps.Keys(r.schema.Headerless)) {
		shapes = append(shapes, "("+strings.Join(r.schema.Headerless[width], ", ")+")")
	}
	return fmt.Errorf("cannot tell the columns from %.80q; add a header that names the id (%s) and the text (%s), or give the columns %s",
		first, oneOf(r.schema.ID), oneOf(r.schema.Text), strings.Join(shapes, " or "))
}

// trimEmpty drops the empty cells with which spreadsheets pad a row.
func trimEmpty(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
