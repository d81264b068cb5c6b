package columns

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ddro/internal/tabular"
)

// layout is how one file arranges its rows.
type layout struct {
	Form
	kind   Kind
	query  int
	header []string // nil if the columns are known by their places
}

// cells cuts a line in TREC's or SMART's form at every blank: those forms mix tabs and spaces, and
// their ids may hold commas and quotes. Only a line with a tab between all columns may have ids with spaces.
func (l *layout) cells(row tabular.Row) []string {
	words := row.Cells
	if row.Separator != ' ' || strings.Contains(row.Text, `"`) {
		words = strings.Fields(row.Text)
	}
	width := l.kind.Forms[0].Width
	spaced := strings.Count(row.Text, "\t") < width-1 || len(words) == width && l.header == nil
	switch {
	case (isTREC(words) || isSMART(words)) && len(words) >= width && spaced:
		return words
	case row.Separator == '\t' && len(row.Cells) == 1 && len(words) == l.Width && tabular.HasDigit(words[0]):
		return words // a row with spaces, among rows with tabs
	case l.header == nil && slices.Contains(row.Cells, ""):
		return slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" })
	}
	return row.Cells
}

// isTREC tells whether the second word is TREC's unused column.
func isTREC(words []string) bool {
	return len(words) >= 4 && (words[1] == "Q0" || words[1] == "0" && tabular.HasDigit(words[0]))
}

// isSMART tells whether the words are two ids and SMART's two zeros.
func isSMART(words []string) bool {
	return len(words) == 4 && words[2] == "0" && tabular.WholeNumber(words[3]) == "0" && strings.Trim(words[0]+words[1], "0123456789") == ""
}

func (l *layout) parse(source tabular.Row) (Row, error) {
	cells := l.cells(source)
	if l.header != nil && l.Column.Truth {
		cells = withTruthAsNumber(cells, l.Value, source.Member(l.Value))
	}
	least := l.Width
	if l.header != nil {
		least = max(l.query, l.Doc, l.Value) + 1
	}
	if len(cells) < least || len(cells) > l.Width && !l.Open {
		return Row{}, fmt.Errorf("expected %d columns, found %d in %.80q: %s", l.Width, len(cells), strings.Join(cells, " "), l.kind.Advice)
	}
	row := Row{Line: source.Line, Query: cells[l.query], Doc: cells[l.Doc], Column: l.Column, Value: 1, Rank: math.NaN()}
	if row.Query == "" || row.Doc == "" {
		return Row{}, fmt.Errorf("an id is empty in %.80q: give both the query and the document", strings.Join(cells, " "))
	}
	if l.header == nil && l.Doc == 2 {
		row.Unused = cells[1]
	}
	if l.Rank != None && l.Rank < len(cells) {
		rank, ok := number(cells[l.Rank], source.Separator)
		if ok {
			row.Rank = rank
		} else if l.Open { // An id with a space shifts the columns, which only the rank can reveal.
			return Row{}, fmt.Errorf("the rank %.40q is not a number: %s", cells[l.Rank], l.kind.Advice)
		}
	}
	if l.Value == None {
		return row, nil
	}
	var ok bool
	row.Value, ok = number(cells[l.Value], source.Separator)
	switch {
	case l.Column.Whole && (!ok || !IsWhole(row.Value)):
		return Row{}, fmt.Errorf("the %s %.40q is not a whole number within ±%d: %s", l.Column.Name, cells[l.Value], math.MaxInt32, l.kind.Advice)
	case !ok:
		return Row{}, fmt.Errorf("the %s %.40q is not a number: write it as 1234.5", l.Column.Name, cells[l.Value])
	}
	return row, nil
}

// withTruthAsNumber puts 1 or 0 in the cell of a value that is true or false.
func withTruthAsNumber(cells []string, at int, value any) []string {
	truth, isTruth := tabular.Truth(value)
	if !isTruth {
		return cells
	}
	spelt := make([]string, max(len(cells), at+1)) // JSON's true has no cell.
	copy(spelt, cells)
	spelt[at] = "0"
	if truth {
		spelt[at] = "1"
	}
	return spelt
}

// IsWhole reports whether a value could be a grade or a rank.
func IsWhole(value float64) bool {
	return value == math.Trunc(value) && math.Abs(value) <= math.MaxInt32
}

var thousands = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2},\d{3}$`)

// number also reads a decimal comma, but 1,234 only between semicolons, which
// is where spreadsheets with such commas put it.
func number(cell string, separator rune) (float64, bool) {
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil && (separator == ';' || !thousands.MatchString(cell)) {
		value, err = strconv.ParseFloat(strings.Replace(strings.Replace(cell, "−", "-", 1), ",", ".", 1), 64)
	}
	return value, err == nil && !math.IsNaN(value)
}
