// Package table writes a plain table as aligned text, Markdown, CSV or LaTeX.
// In each format users' text stays text, and numbers stay numbers.
package table

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// Formats are the names that Write takes.
var Formats = []string{"text", "markdown", "csv", "latex"}

// Table holds unescaped cells. A short row is filled with empty ones.
type Table struct {
	Caption string
	Header  []string
	Rows    [][]string
	Notes   []string
}

// Write writes the table in one of Formats. CSV holds only the header and the
// rows, so that any program can load it.
func (t Table) Write(w io.Writer, format string) error {
	var out strings.Builder
	t = t.plain()
	switch strings.ToLower(format) {
	case "text":
		t.text(&out)
	case "markdown":
		t.markdown(&out)
	case "csv":
		return t.csv(w)
	case "latex":
		t.latex(&out)
	default:
		return fmt.Errorf("unknown table format %q: use one of %s", format, strings.Join(Formats, ", "))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// plain returns a rectangular copy in which every string has passed through Plain.
func (t Table) plain() Table {
	width := len(t.Header)
	for _, row := range t.Rows {
		width = max(width, len(row))
	}
	fill := func(cells []string, n int) []string {
		filled := make([]string, n)
		for i, cell := range cells {
			filled[i] = Plain(cell)
		}
		return filled
	}
	out := Table{Caption: Plain(t.Caption), Notes: fill(t.Notes, len(t.Notes))}
	if len(t.Header) > 0 {
		out.Header = fill(t.Header, width)
	}
	for _, row := range t.Rows {
		out.Rows = append(out.Rows, fill(row, width))
	}
	return out
}

// lines returns the header, if there is one, and then the rows, each cell escaped.
func (t Table) lines(escape func(string) string) [][]string {
	source := t.Rows
	if t.Header != nil {
		source = append([][]string{t.Header}, t.Rows...)
	}
	lines := make([][]string, len(source))
	for i, row := range source {
		lines[i] = make([]string, len(row))
		for j, cell := range row {
			lines[i][j] = escape(cell)
		}
	}
	return lines
}

const numeral = `[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?`

var (
	number = regexp.MustCompile(`^` + numeral + `$`)
	// A figure is a number, a bound, an interval, a tally, or a number with its error.
	figure = regexp.MustCompile(`^[<>≤≥±\[]? ?` + numeral + `(?: ?[,/±] ?` + numeral + `)*\]?$`)
)

// numeric tells for each column whether it holds only figures and gaps.
func (t Table) numeric() []bool {
	width := len(t.Header)
	if len(t.Rows) > 0 {
		width = len(t.Rows[0])
	}
	numeric := make([]bool, width)
	for j := range numeric {
		for _, row := range t.Rows {
			if cell := row[j]; cell == "" || cell == "-" || cell == "–" || cell == "—" {
				continue
			}
			numeric[j] = figure.MatchString(row[j])
			if !numeric[j] {
				break
			}
		}
	}
	return numeric
}
