package columns

import (
	"fmt"
	"slices"
	"strings"

	"ddro/internal/tabular"
)

// start finds the form of a file that has no known header, and its first row below any titles.
func (k Kind) start(rows []tabular.Row) (*layout, int, error) {
	l := k.formOf(rows)
	if l == nil {
		row := rows[max(0, slices.IndexFunc(rows, func(row tabular.Row) bool { return tabular.HasDigit(row.Text) }))]
		return nil, 0, tabular.At(row.Line, k.explain(row))
	}
	last := rows[len(rows)-1]
	for i, row := range rows {
		if l.resemblesRow(row, rows[i+1:]) {
			return l, i, nil // A faulty row is reported when it is read.
		}
		parsed, err := l.parse(row)
		switch {
		case err != nil && l.contradicts(row):
			return nil, 0, tabular.At(row.Line, fmt.Errorf("cannot tell the columns from the header %.80q: name them %s", row.Cells, k.headerNames()))
		case err != nil: // a title, or a header in other words
		case !l.resemblesRow(last, nil):
			return l, i, nil // It looks no less like a row than the rest.
		case parsed.Unused != "" && !tabular.HasDigit(parsed.Unused): // a title such as "Qrels for round 2"
		default:
			return nil, 0, tabular.At(row.Line, fmt.Errorf(`%.80q may be a title or a row: begin a title with "# ", or put a header that names %s above the rows`,
				strings.Join(row.Cells, " "), k.headerNames()))
		}
	}
	return l, 0, nil
}

// formOf returns the first form that reads two rows running, or the last row, or else any row.
// Forms are tried from the widest, since the words of a title may pass for a narrow one.
func (k Kind) formOf(rows []tabular.Row) *layout {
	var fallback *layout
	for _, form := range k.Forms {
		l := &layout{Form: form, kind: k}
		for i, row := range rows {
			if !l.reads(row) {
				continue
			}
			if i+1 == len(rows) || l.reads(rows[i+1]) {
				return l
			}
			if fallback == nil && (row.Separator != ' ' || l.resemblesRow(row, nil)) {
				fallback = l
			}
		}
	}
	return fallback
}

// reads refuses, for a form with no number, cells that another separator would cut again.
func (l *layout) reads(row tabular.Row) bool {
	parsed, err := l.parse(row)
	if err != nil || l.Value != None || row.Separator == '\t' {
		return err == nil
	}
	ids := parsed.Query + parsed.Doc
	return !strings.ContainsAny(ids, " ,;|") && (row.Separator != ' ' || tabular.HasDigit(ids))
}

// explain says why no form reads a row, by the form of its width if there is one.
func (k Kind) explain(row tabular.Row) error {
	for _, form := range k.Forms {
		l := &layout{Form: form, kind: k}
		if _, err := l.parse(row); err != nil && len(l.cells(row)) == l.Width {
			return err
		}
	}
	return fmt.Errorf("%.80q has the wrong number of columns: %s", strings.Join(row.Cells, string(row.Separator)), k.Advice)
}

// resemblesRow tells a row, perhaps a faulty one, from a title, which may be skipped. A row's
// query stands again below it, or its ids or numbers have digits.
func (l *layout) resemblesRow(row tabular.Row, below []tabular.Row) bool {
	cells := l.cells(row)
	if len(cells) < 2 || len(cells) <= l.query {
		return false
	}
	query := cells[l.query]
	for _, other := range below {
		if parsed, err := l.parse(other); err == nil && parsed.Query == query {
			return true
		}
	}
	restHasDigit := slices.ContainsFunc(cells[1:], tabular.HasDigit)
	if row.Separator == ' ' {
		return tabular.HasDigit(query) && restHasDigit || cells[1] == "0" || cells[1] == "Q0"
	}
	return tabular.HasDigit(query) || len(cells) >= l.Width && restHasDigit
}
