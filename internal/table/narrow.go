package table

import (
	"slices"

	"github.com/charmbracelet/x/ansi"
)

// narrowest is the width below which no column is cut.
const narrowest = 16

// Narrowed cuts the cells of the named columns, the widest first, until the rows fit a width as text.
func (t Table) Narrowed(width int, columns ...string) Table {
	t = t.plain()
	widths, excess := make([]int, len(t.Header)), 2*(len(t.Header)-1)-width
	var flexible []int
	for j, name := range t.Header {
		widths[j] = ansi.StringWidth(name)
		for _, row := range t.Rows {
			widths[j] = max(widths[j], ansi.StringWidth(row[j]))
		}
		excess += widths[j]
		if slices.Contains(columns, name) {
			flexible = append(flexible, j)
		}
	}
	for ; excess > 0 && len(flexible) > 0; excess-- {
		widest := slices.MaxFunc(flexible, func(a, b int) int { return widths[a] - widths[b] })
		if widths[widest] <= narrowest {
			break
		}
		widths[widest]--
	}
	for _, row := range t.Rows {
		for _, j := range flexible {
			row[j] = ansi.Truncate(row[j], widths[j], "…")
		}
	}
	return t
}
