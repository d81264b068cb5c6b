package records

import (
	"encoding/csv"
	"errors"
	"strings"

	"ddro/internal/textfile"
)

var errQuote = errors.New(`a quoted cell is not closed, or holds a lone quote; write a quote inside quotes as ""`)

// row returns the cells of the row that starts with this line, taking more lines while a quote is open.
//
// TSV comes in two kinds: spreadsheets quote it as they do CSV, while MS MARCO's quotes are
// part of the text and need not pair up. So a tab-separated row is read as quoted only if
// that gives the right cells, and its quote never swallows a line that is a whole row.
func (t table) row(line string, more *lines) ([]string, error) {
	tabs := t.separator == "\t"
	cells, err := splitCells(line, t.separator)
	if quotes := strings.Count(line, `"`); errors.Is(err, csv.ErrQuote) && quotes%2 == 1 {
		var joined strings.Builder
		joined.WriteString(line)
		for next, found := more.peek(); found && quotes%2 == 1; next, found = more.peek() {
			if tabs && t.isWholeRow(line) && t.isWholeRow(next.Text) {
				break
			}
			if joined.Len()+len(next.Text) >= textfile.MaxLine {
				return nil, errTooLong
			}
			more.next()
			joined.WriteString("\n" + next.Text)
			quotes += strings.Count(next.Text, `"`)
		}
		if whole := strings.TrimRight(joined.String(), "\n \t"); strings.Contains(whole, "\n") {
			cells, err = splitCells(joined.String(), t.separator)
			if err != nil {
				return nil, errQuote
			}
			return cells, nil
		}
	}
	switch {
	case tabs && len(cells) < len(t.names):
		return strings.Split(line, "\t"), nil
	case tabs || err == nil:
		return cells, nil
	case errors.Is(err, csv.ErrBareQuote):
		return parseCSV(line, t.separator, true)
	}
	return nil, errQuote
}

func (t table) isWholeRow(line string) bool {
	return strings.Count(line, t.separator) >= len(t.names)-1
}

// splitCells reads a row as CSV. With an error, it returns the row cut at every separator.
func splitCells(row, separator string) ([]string, error) {
	if !strings.Contains(row, `"`) {
		return strings.Split(row, separator), nil
	}
	cells, err := parseCSV(row, separator, false)
	if err != nil {
		return strings.Split(row, separator), err
	}
	return cells, nil
}

func parseCSV(row, separator string, lazyQuotes bool) ([]string, error) {
	parser := csv.NewReader(strings.NewReader(strings.TrimRight(row, " ")))
	parser.Comma = rune(separator[0])
	parser.TrimLeadingSpace = separator != "\t"
	parser.LazyQuotes = lazyQuotes
	return parser.Read()
}
