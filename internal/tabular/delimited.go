package tabular

import (
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"strings"

	"ddro/internal/textfile"
)

// The separators, in the order in which they are tried. With 0, a line is one cell.
var separators = []rune{'\t', ',', ';', '|', ' ', 0}

var formNames = map[rune]string{
	'\t': "TSV", ',': "CSV", ';': "CSV with semicolons", '|': "CSV with bars", ' ': "columns between spaces", 0: "lines",
}

var errQuote = errors.New(`a quoted cell is not closed, or holds a lone quote; write a quote inside quotes as ""`)

func readDelimited(file *textfile.File, format Format, each func(Row) error) (form string, err error) {
	endsInLF := strings.Contains(file.Head(), "\n")
	pull, stop := iter.Pull2(file.Lines())
	defer stop()
	lines := &lineQueue{pull: pull}
	opening := lines.opening(format.IsComment)
	if lines.err != nil || len(opening) == 0 {
		return "", lines.err
	}
	s, found, err := findHeader(cutOpening(opening, format, false), format)
	if !found {
		s, err = findStart(cutOpening(opening, format, !format.Spaces), format)
	}
	if err != nil {
		return "", err
	}
	rows := splitter{shape: s, lines: lines, spaces: format.Spaces, spansLines: s.header != nil || !format.Spaces, endsInLF: endsInLF}
	for line, more := lines.next(); more; line, more = lines.next() {
		if line.Number < s.line || format.IsComment != nil && format.IsComment(line.Text) {
			continue
		}
		row, err := rows.row(line)
		if lines.err != nil {
			break
		}
		if err != nil {
			return "", At(line.Number, err)
		}
		if err := s.emit(row, each); err != nil {
			return "", err
		}
	}
	return s.describe(formNames[s.separator], opening[0].Number), lines.err
}

func (s shape) describe(form string, firstLine int) string {
	if s.header == nil && s.separator != 0 {
		form += " without a header"
	}
	if s.line > firstLine {
		form += fmt.Sprintf(", from line %d", s.line)
	}
	return form
}

// cutOpening cuts the first lines at each separator. A faulty row is cut as well as it can be,
// and is reported once the table's shape is known.
func cutOpening(opening []textfile.Line, format Format, spansLines bool) []cutting {
	var cuttings []cutting
	for _, separator := range separators {
		if separator == ' ' && !format.Spaces {
			continue
		}
		c := cutting{separator: separator}
		rows := splitter{shape: shape{separator: separator, width: 2}, lines: &lineQueue{ahead: opening}, spansLines: spansLines}
		if separator == '\t' {
			rows.width = tabColumns(opening)
		}
		for line, more := rows.lines.next(); more; line, more = rows.lines.next() {
			if row, _ := rows.row(line); len(row.Cells) > 0 {
				c.rows = append(c.rows, row)
			}
		}
		cuttings = append(cuttings, c)
	}
	return cuttings
}

// tabColumns estimates a table's width, which tells a quote that is text from one that hides a tab or a
// line break. It is the most columns that two lines running both have.
func tabColumns(lines []textfile.Line) int {
	width, above := 2, strings.Count(lines[0].Text, "\t")+1
	for _, line := range lines[min(1, len(lines)-1):] {
		columns := strings.Count(line.Text, "\t") + 1
		width, above = max(width, min(above, columns)), columns
	}
	return width
}

// A splitter cuts lines into rows.
type splitter struct {
	shape
	lines      *lineQueue
	spaces     bool // they separate the cells of a line that has no tab
	spansLines bool // a quoted cell may hold line breaks
	endsInLF   bool // so a bare carriage return may be part of a cell
}

// row returns the row that starts with this line. With an error, the row is cut at every separator.
func (s splitter) row(line textfile.Line) (Row, error) {
	text, err := s.joinAtCR(line)
	row := Row{Line: line.Number, Text: text, Separator: s.separator}
	if s.separator == ' ' || s.separator == '\t' && s.spaces {
		row.Separator = ' '
		if strings.Contains(strings.TrimSpace(text), "\t") {
			row.Separator = '\t'
		}
	}
	switch {
	case err != nil || row.Separator == 0:
		return row.with([]string{text}), err
	case !strings.Contains(text, `"`):
		return row.with(cutAtEvery(text, row.Separator)), nil
	}
	cells, err := s.unquote(text, row.Separator)
	if cells == nil {
		cells = cutAtEvery(text, row.Separator)
	}
	return row.with(cells), err
}

// joinAtCR adds to a line what follows a bare carriage return in it, unless that is a whole row.
func (s splitter) joinAtCR(line textfile.Line) (string, error) {
	if !line.BareCR || !s.endsInLF || s.spaces || strings.Count(line.Text, `"`)%2 == 1 && s.separator != '\t' {
		return line.Text, nil
	}
	var joined strings.Builder
	joined.WriteString(line.Text)
	for line.BareCR {
		next, found := s.lines.peek()
		if !found || s.isWholeRow(next.Text) || strings.Count(next.Text, `"`)%2 == 1 && strings.Contains(line.Text, "\t\"") {
			break
		}
		if joined.Len()+len(next.Text) >= textfile.MaxLine {
			return "", errTooLong
		}
		line, _ = s.lines.next()
		joined.WriteString("\n" + line.Text)
	}
	return joined.String(), nil
}

// unquote reads a row as CSV does. It returns no cells if the row's quotes are part of its text.
//
// That is so in one of the two kinds of TSV: spreadsheets quote it as they do CSV, while MS MARCO's
// quotes are text and need not pair up. So quotes may not hide a tab that the columns need.
func (s splitter) unquote(text string, separator rune) ([]string, error) {
	cells, err := parseCSV(text, separator, false)
	if errors.Is(err, csv.ErrQuote) && s.spansLines {
		joined, tooLong := s.joinQuoted(text)
		if tooLong != nil {
			return nil, tooLong
		}
		if strings.Contains(strings.TrimRight(joined[len(text):], "\n \t"), "\n") {
			cells, err = parseCSV(joined, separator, false)
			if err != nil {
				return nil, errQuote
			}
			return cells, nil
		}
	}
	switch {
	case separator == '\t' && len(cells) < s.width && len(cells) <= strings.Count(text, "\t"):
		return nil, nil
	case err == nil:
		return cells, nil
	case separator == '\t' || s.spaces:
		return nil, nil
	case errors.Is(err, csv.ErrBareQuote): // as in: a 5" disk
		return parseCSV(text, separator, true)
	}
	return nil, errQuote
}

// joinQuoted adds lines until the quotes pair up. In TSV, it never joins two whole rows.
func (s splitter) joinQuoted(text string) (string, error) {
	var joined strings.Builder
	joined.WriteString(text)
	mayBeWhole := s.separator == '\t' && s.isWholeRow(text)
	for quotes := strings.Count(text, `"`); quotes%2 == 1; {
		next, found := s.lines.peek()
		if !found || mayBeWhole && s.isWholeRow(next.Text) {
			break
		}
		if joined.Len()+len(next.Text) >= textfile.MaxLine {
			return "", errTooLong
		}
		s.lines.next()
		joined.WriteString("\n" + next.Text)
		quotes += strings.Count(next.Text, `"`)
	}
	return joined.String(), nil
}

func (s splitter) isWholeRow(line string) bool {
	return strings.Count(line, string(s.separator)) >= s.width-1
}

func cutAtEvery(text string, separator rune) []string {
	if separator == ' ' {
		return strings.Fields(text)
	}
	return strings.Split(text, string(separator))
}

func parseCSV(text string, separator rune, lazyQuotes bool) ([]string, error) {
	parser := csv.NewReader(strings.NewReader(strings.TrimRight(text, " ")))
	parser.Comma, parser.TrimLeadingSpace, parser.LazyQuotes = separator, separator != '\t', lazyQuotes
	cells, err := parser.Read()
	if err != nil {
		return nil, err
	}
	return cells, nil
}
