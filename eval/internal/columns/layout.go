package columns

import (
	"encoding/csv"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// blanks as a separator stands for tabs on a line that has them, else spaces.
const blanks = '\t'

// layout is how one file arranges its rows.
type layout struct {
	Form
	kind      Kind
	separator rune
	query     int
	header    []string // nil if the columns are known by their places
}

func (l *layout) split(text string) []string {
	separator := l.separator
	if separator == blanks {
		// TREC's forms may mix tabs and spaces, and know no quotes.
		words := strings.Fields(text)
		trec, tabs := l.kind.Forms[0].Width, strings.Count(text, "\t")
		if trecLike(words) && len(words) >= trec && (tabs < trec-1 || len(words) == trec && l.header == nil) {
			return words
		}
		if !strings.Contains(strings.TrimSpace(text), "\t") {
			if !strings.Contains(text, `"`) {
				return words
			}
			separator = ' '
		}
	}
	fields := strings.Split(text, string(separator))
	if strings.Contains(text, `"`) {
		reader := csv.NewReader(strings.NewReader(strings.TrimRight(text, " ")))
		reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
		// Quotes that are not CSV's belong to the id, as in `"Weird Al" Yankovic`.
		if unquoted, err := reader.Read(); err == nil {
			fields = unquoted
		}
	}
	for i, field := range fields {
		fields[i] = strings.TrimSpace(field)
	}
	if l.header == nil {
		return slices.DeleteFunc(fields, func(field string) bool { return field == "" })
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// trecLike tells whether the second word is TREC's unused column.
func trecLike(words []string) bool {
	return len(words) >= 4 && (words[1] == "Q0" || words[1] == "0" && hasDigit(words[0]))
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

func (l *layout) parse(text string) (Row, error) {
	fields := l.split(text)
	least := l.Width
	if l.header != nil {
		least = max(l.query, l.Doc, l.Value) + 1
	}
	if len(fields) < least || len(fields) > l.Width && !l.Open {
		return Row{}, fmt.Errorf("expected %d columns, found %d in %.80q: %s", l.Width, len(fields), text, l.kind.Advice)
	}
	row := Row{Query: fields[l.query], Doc: fields[l.Doc], Column: l.Column}
	if row.Query == "" || row.Doc == "" {
		return Row{}, fmt.Errorf("an id is empty in %.80q: give both the query and the document", text)
	}
	if l.Open {
		// An id with a space shifts the columns, which only the rank before the score can reveal.
		if _, ok := l.number(fields[l.Value-1]); !ok {
			return Row{}, fmt.Errorf("the rank %.40q is not a number: %s", fields[l.Value-1], l.kind.Advice)
		}
	}
	var ok bool
	row.Value, ok = l.number(fields[l.Value])
	switch {
	case l.Column.Whole && (!ok || row.Value != math.Trunc(row.Value) || math.Abs(row.Value) > math.MaxInt32):
		return Row{}, fmt.Errorf("the %s %.40q is not a whole number within ±%d: %s", l.Column.Name, fields[l.Value], math.MaxInt32, l.kind.Advice)
	case !ok:
		return Row{}, fmt.Errorf("the %s %.40q is not a number: write it as 1234.5", l.Column.Name, fields[l.Value])
	}
	return row, nil
}

var thousands = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2},\d{3}$`)

// number also reads a decimal comma, but 1,234 only between semicolons, which
// is where spreadsheets with such commas put it.
func (l *layout) number(field string) (float64, bool) {
	value, err := strconv.ParseFloat(field, 64)
	if err != nil && (l.separator == ';' || !thousands.MatchString(field)) {
		value, err = strconv.ParseFloat(strings.Replace(strings.Replace(field, "−", "-", 1), ",", ".", 1), 64)
	}
	return value, err == nil && !math.IsNaN(value)
}

// repeatsHeader tells whether text is the header again, as in files joined by cat.
func (l *layout) repeatsHeader(text string) bool {
	return l.header != nil && slices.EqualFunc(l.split(text), l.header, strings.EqualFold)
}
