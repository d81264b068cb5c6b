package explore

import (
	"fmt"
	"math"
	"strings"

	"ddro/engine/diagnosis"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// queryLines are the query's side of an explanation: the rival, each word's influence, and what pulls the other way.
func queryLines(e diagnosis.Explanation, w int) (lines []string) {
	if e.Rival != nil {
		lines = layout.Wrap(table.Plain(e.Rival.Sentence()), w)
	}
	lines = append(lines, wordLines(e, w)...)
	if unknown := e.UnknownWords(); len(unknown) > 0 {
		lines = append(lines, layout.Note(theme.Warn, "?", "Unknown to the model: "+strings.Join(unknown, ", "), w)...)
	}
	if e.Cut != "" {
		lines = append(lines, theme.Warn.Paint(layout.Cut("! Cut off, past model.input_tokens: "+table.Plain(e.Cut), w)))
	}
	if e.Rival == nil {
		return lines
	}
	for i, pull := range e.Rival.Pulls {
		if i == 0 {
			lines = append(lines, theme.Dim.Paint("Training queries that pull towards the rival:"))
		}
		lines = append(lines, layout.Spread("  "+table.Plain(pull.Text), theme.Dim.Paint(layout.Cut(table.Plain(strings.Join(pull.Words, " ")), w/3)), w))
	}
	return lines
}

// wordLines sets the words side by side as the model spelt them, each above its influences.
func wordLines(e diagnosis.Explanation, w int) (lines []string) {
	labels := []string{"read as"}
	if e.Rival != nil && e.Rival.Fork != nil {
		labels = append(labels, "influence")
	}
	if e.Rival != nil && e.Rival.ForkTells() {
		labels = append(labels, fmt.Sprintf("at token %d", e.Rival.Fork.Step))
	}
	const labelWidth = 11
	used := w
	for _, word := range e.Words {
		cells := wordCells(word, w-labelWidth-1)[:len(labels)]
		width := 0
		for _, cell := range cells {
			width = max(width, layout.Width(cell))
		}
		if used+1+width > w {
			for _, label := range labels {
				lines = append(lines, layout.Fit(theme.Dim.Paint(label), labelWidth-1))
			}
			used = labelWidth - 1
		}
		for row, cell := range cells {
			lines[len(lines)-len(labels)+row] += " " + layout.FitRight(cell, width)
		}
		used += 1 + width
	}
	return lines
}

func wordCells(word diagnosis.Word, w int) []string {
	spelling := layout.Cut(table.Plain(word.Spelling()), max(w-1, 1))
	name := influenceStyle(word.Influence).Strong(spelling)
	switch {
	case len(word.Tokens) == 0:
		return []string{theme.Faint.Paint(spelling), "", ""}
	case word.Unknown:
		name += theme.Warn.Paint("?")
	}
	return []string{name, influence(word.Influence), influence(word.ForkInfluence)}
}

// slight is an influence, in nats, that is drawn as none.
const slight = 0.1

func influenceStyle(nats float64) theme.Style {
	switch {
	case nats >= slight:
		return theme.Good
	case nats <= -slight:
		return theme.Bad
	}
	return theme.Dim
}

func influence(nats float64) string {
	text := strings.Replace(fmt.Sprintf("%+.1f", nats), "-", "−", 1)
	if math.Abs(nats) < 0.05 {
		text = "0"
	}
	return influenceStyle(nats).Paint(text)
}

func (y *why) wordExports() []views.Exportable {
	e := y.explanation
	return views.TableExports("Verdict, word by word", views.FileName("words", y.shown.Search.System, e.Doc), func() table.Table {
		t := e.WordTable()
		t.Caption = fmt.Sprintf("%s, for “%s”. %s", e.Doc, y.shown.Search.Query, t.Caption)
		return t
	})
}
