// Package columns reads the rows of a qrels or run file: a query, a document
// and a number, however the user's program has laid them out.
package columns

import (
	"fmt"
	"slices"
	"strings"

	"ddro/internal/tabular"
)

// Row is one line of data. Its strings share the memory of that line.
type Row struct {
	Line       int
	Query, Doc string
	Value      float64
	Column     *Column // where Value was found
	Rank       float64 // NaN unless the row has a rank beside its Value
	Unused     string  // the second column of TREC's forms
}

// Column is a column of numbers.
type Column struct {
	Name    string   // for messages
	Headers []string // in lower case, letters only, the likeliest first
	Whole   bool
	Truth   bool // it may hold true and false, for 1 and 0
}

// Rank is the column of a run's ranks.
var Rank = &Column{Name: "rank", Headers: []string{"rank", "position"}, Whole: true}

// None is the place of a column that a form lacks.
const None = -1

// Form is an order of columns that needs no header. The query comes first.
type Form struct {
	Width            int
	Open             bool // further columns are ignored
	Doc, Value, Rank int  // where Value is None, it is 1
	Column           *Column
}

// Kind describes a kind of file.
type Kind struct {
	Forms   []Form    // TREC's first
	Columns []*Column // of which a header must name one, the preferred first
	Advice  string    // what a line should be

	IsSheet func(name string) bool // chooses among a workbook's sheets; may be nil
}

// Read calls each for every row of the file. It reads text once, so that
// may be a pipe. Errors, those of each among them, name the file and the line.
func Read(path, encoding string, kind Kind, each func(Row) error) error {
	var current *layout
	format := tabular.Format{
		Encoding: encoding, Spaces: true, IsComment: isComment, Nested: []string{"qid", "docid", "score"},
		IsHeader: kind.isHeader, IsRecord: namesAnID, IsSheet: kind.IsSheet,
		IsData: func(header, above tabular.Row) bool {
			l := kind.named(header.Cells)
			_, err := l.parse(above)
			return err == nil && l.resemblesRow(above, nil)
		},
		Start: func(rows []tabular.Row) (at int, isHeader bool, err error) {
			current, at, err = kind.start(rows)
			return at, false, err
		},
	}
	_, err := tabular.Read(path, format, func(cells tabular.Row) error {
		if current == nil || !slices.Equal(cells.Names, current.header) {
			current = kind.named(cells.Names)
		}
		if current == nil {
			return fmt.Errorf("cannot tell the columns from the fields %.40q: name them %s", cells.Names, kind.headerNames())
		}
		row, err := current.parse(cells)
		if err != nil {
			return err
		}
		return each(row)
	})
	return err
}

// isComment also holds for a spreadsheet's empty row. Outside TREC's forms an id may begin with #.
func isComment(line string) bool {
	if strings.Trim(line, " \t,;\"") == "" {
		return true
	}
	rest, ok := strings.CutPrefix(strings.TrimSpace(line), "#")
	return ok && (rest == "" || strings.ContainsAny(rest[:1], " \t#") || isTREC(strings.Fields(line)))
}
