package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A table must start within a file's first openingRows lines that are not blank.
const openingRows = 32

// shape is how a table's rows are written, and where they start.
type shape struct {
	separator rune
	header    []string // nil if there is none
	width     int
	line      int // of the header, or else of the first row
}

// A cutting is a file's first rows as one separator cuts them.
type cutting struct {
	separator rune
	rows      []Row
}

// findHeader returns the shape under the first row that the format knows as a header.
func findHeader(cuttings []cutting, format Format) (s shape, found bool, err error) {
	if format.IsHeader == nil {
		return s, false, nil
	}
	var header Row
	var above []Row
	for _, c := range cuttings {
		at := slices.IndexFunc(c.rows, format.IsHeader)
		if at >= 0 && (!found || c.rows[at].Line < header.Line) {
			header, above, found = c.rows[at], c.rows[:at], true
		}
	}
	for _, row := range above {
		if format.IsData != nil && format.IsData(header, row) {
			return s, true, At(row.Line, fmt.Errorf("a row stands above the header on line %d: move it below, or delete it", header.Line))
		}
	}
	return underHeader(header), found, nil
}

func underHeader(row Row) shape { return shape{row.Separator, row.Cells, len(row.Cells), row.Line} }

// findStart asks the format where a table with no known header starts. It returns the first
// error if the format accepts no cutting.
func findStart(cuttings []cutting, format Format) (shape, error) {
	var firstErr error
	for _, c := range candidates(cuttings) {
		rows := c.rows
		at, isHeader, err := format.Start(rows)
		if err == nil && isHeader {
			return underHeader(rows[at]), nil
		}
		if err == nil {
			return shape{c.separator, nil, Width(rows[at:]), rows[at].Line}, nil
		}
		if !errors.As(err, &lineError{}) {
			err = At(rows[BelowTitles(rows)].Line, err)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return shape{}, firstErr
}

// candidates orders the separators by the line from which they cut the rows steadily. After them come
// those that may only be punctuation in a title. If tabs cut steadily, they are the one candidate.
func candidates(cuttings []cutting) []cutting {
	var found []cutting
	for _, c := range cuttings {
		if c.separator == '\t' && c.steadyFrom() != never {
			return []cutting{c}
		}
		if slices.ContainsFunc(c.rows, isCut) || len(c.rows) > 0 && (c.separator == 0 || len(cuttings) == 1) {
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b cutting) int { return cmp.Compare(a.steadyFrom(), b.steadyFrom()) })
	return found
}

const never = math.MaxInt

// steadyFrom returns the line from which two rows running, or the last row, are cut. Spaces cut
// titles and "a, b" too, so they come after every other steady separator.
func (c cutting) steadyFrom() int {
	for i, row := range c.rows {
		if !isCut(row) || i+1 < len(c.rows) && !isCut(c.rows[i+1]) {
			continue
		}
		if c.separator == ' ' {
			return never - 1
		}
		return row.Line
	}
	return never
}

func isCut(row Row) bool { return len(row.Cells) > 1 }

// BelowTitles returns the place of the first row with several cells, or 0 if there is none.
func BelowTitles(rows []Row) int { return max(0, slices.IndexFunc(rows, isCut)) }

// Width returns the number of columns of a table with no header: those of its first row, less
// any at the end that are empty in all the rows.
func Width(rows []Row) int {
	used := 0
	for _, row := range rows {
		used = max(used, len(row.Cells))
	}
	return min(used, rows[0].Width)
}

// StartAtID is a Format's Start for a table whose rows begin with an id, and whose caller passes
// over unknown ids. It takes the separator that follows that id.
func StartAtID(rows []Row) (at int, isHeader bool, err error) {
	for _, row := range slices.Backward(rows) {
		if isCut(row) && row.Separator != '\t' && strings.ContainsAny(row.Cells[0], ",;|") {
			return 0, false, errors.New("cannot tell which mark separates the columns; use tabs")
		}
		if isCut(row) {
			break
		}
	}
	return BelowTitles(rows), false, nil
}

// emit passes on a row of the table. A header may stand again where files were joined end to end.
func (s shape) emit(row Row, each func(Row) error) error {
	isHeader := slices.EqualFunc(row.Cells, s.header, func(cell, name string) bool {
		return strings.EqualFold(strings.TrimPrefix(cell, "\ufeff"), name)
	})
	if row.Line < s.line || len(row.Cells) == 0 || isHeader {
		return nil
	}
	row.Names = s.header
	return each(row)
}
