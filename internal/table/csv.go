package table

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode/utf8"
)

func (t Table) csv(w io.Writer) error {
	return csv.NewWriter(w).WriteAll(t.lines(csvCell))
}

// csvCell gives a number the minus sign that spreadsheets read, and puts an
// apostrophe before text that they would run as a formula.
func csvCell(cell string) string {
	if number.MatchString(cell) {
		return strings.Replace(cell, "−", "-", 1)
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(cell))
	if cell != "-" && strings.ContainsRune("=+-@＝＋－＠", first) {
		return "'" + cell
	}
	return cell
}
