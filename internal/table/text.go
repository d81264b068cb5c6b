package table

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

func (t Table) text(out *strings.Builder) {
	if t.Caption != "" {
		out.WriteString(t.Caption + "\n\n")
	}
	lines := t.lines(func(cell string) string { return cell })
	align(lines, t.numeric(), 0)
	for _, line := range lines {
		out.WriteString(strings.TrimRight(strings.Join(line, "  "), " ") + "\n")
	}
	if len(t.Notes) > 0 {
		out.WriteString("\n" + strings.Join(t.Notes, "\n") + "\n")
	}
}

// align pads every cell to its column's width on a terminal, which is at least
// least, and returns the widths.
func align(lines [][]string, right []bool, least int) []int {
	widths := make([]int, len(right))
	for _, line := range lines {
		for j, cell := range line {
			widths[j] = max(widths[j], least, ansi.StringWidth(cell))
		}
	}
	for _, line := range lines {
		for j, cell := range line {
			padding := strings.Repeat(" ", widths[j]-ansi.StringWidth(cell))
			if right[j] {
				line[j] = padding + cell
			} else {
				line[j] = cell + padding
			}
		}
	}
	return widths
}
