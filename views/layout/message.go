package layout

import (
	"fmt"
	"strings"

	"ddro/internal/table"
	"ddro/views/theme"
)

// Empty fills a box that has nothing to show: what is so, then what to do. In next, a key
// between backquotes is painted as one.
func Empty(w, h int, what, next string) []string {
	return message(w, h, theme.Text, what, nil, next)
}

// Loading fills a box that waits for a task. With a total it shows a gauge.
func Loading(w, h int, task string, done, total int, next string) []string {
	var gauge []string
	if total > 0 {
		gauge = []string{Gauge(float64(done)/float64(total), min(w-14, 30), theme.Accent) +
			theme.Dim.Paint(fmt.Sprintf(" %s/%s", Count(done), Count(total)))}
	}
	return message(w, h, theme.Text, table.Plain(task)+"…", gauge, next)
}

// Failed fills a box with an error, and what to do about it.
func Failed(w, h int, err error, next string) []string {
	lines := strings.Split(err.Error(), "\n")
	for i := range lines {
		lines[i] = table.Plain(lines[i])
	}
	return message(w, h, theme.Bad, "✗ "+strings.Join(lines, "\n"), nil, next)
}

func message(w, h int, style theme.Style, what string, middle []string, next string) []string {
	measure := min(w, 76)
	var lines []string
	for _, line := range Wrap(what, measure) {
		lines = append(lines, style.Paint(line))
	}
	lines = append(lines, middle...)
	if next != "" {
		advice := Advice(next, measure)
		lines = lines[:min(len(lines), max(h-len(advice), 1))]
		if len(lines)+len(advice) < h {
			lines = append(lines, "")
		}
		lines = append(lines, advice...)
	}
	for i := range lines {
		lines[i] = Centre(lines[i], w)
	}
	return append(make([]string, max(h-len(lines), 0)/2), lines...)
}

// Note wraps text behind a sign, with a hanging indent. The text may be a user's.
func Note(style theme.Style, sign, text string, w int) []string {
	lines := Wrap(table.Plain(text), w-2)
	for i, line := range lines {
		lines[i], sign = style.Paint(sign+" "+line), " "
	}
	return lines
}

// Advice wraps dim text in which a key between backquotes is painted as one.
func Advice(text string, w int) []string {
	lines := Wrap(text, w)
	isKey := false
	for i, line := range lines {
		lines[i] = ""
		for j, piece := range strings.Split(line, "`") {
			isKey = isKey != (j > 0)
			if isKey {
				lines[i] += theme.Key.Paint(piece)
			} else {
				lines[i] += theme.Dim.Paint(piece)
			}
		}
	}
	return lines
}
