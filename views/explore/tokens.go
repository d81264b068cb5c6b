package explore

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"ddro/engine/search"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/explanation"
	"ddro/views/layout"
	"ddro/views/theme"
)

// tokenLines walks the docid, marking where it left the beam, or else its least likely token.
func tokenLines(e search.Explanation, w int) []string {
	dropped, weakest := -1, 0
	if e.Drop != nil {
		dropped = e.Drop.Step - 1
	}
	for i, token := range e.Tokens {
		if token.LogProb < e.Tokens[weakest].LogProb {
			weakest = i
		}
	}
	t := layout.NewTable(w, layout.Column{Width: 2, Right: true}, layout.Column{Title: "token", Width: 10, Flex: true},
		layout.Column{Title: "one of", Right: true, Spare: 2}, layout.Column{Title: "step", Right: true},
		layout.Column{Width: min(w/6, 16), Spare: 1}, layout.Column{Title: "total", Right: true}, layout.Column{Width: 17})
	lines := []string{t.Header()}
	for _, span := range explanation.Spans(dropped, e.Tokens) {
		first, rest := span.Text(e.Tokens)
		p, style, note := math.Exp(span.LogProb(e.Tokens)), theme.Accent, ""
		switch {
		case span.From == dropped && e.Drop.Stopped:
			style, note = theme.Warn, "⊣ search stopped"
		case span.From == dropped:
			style, note = theme.Bad, fmt.Sprintf("✗ pruned by %.2f", e.Drop.Margin)
		case span.From == weakest && e.Verdict != search.Found:
			style, note = theme.Warn, "← least likely"
		case dropped >= 0 && span.From > dropped:
			style = theme.Faint
		}
		lines = append(lines, t.Row(theme.Dim.Paint(strconv.Itoa(span.From+1)), first+theme.Dim.Paint(rest),
			theme.Dim.Paint(layout.Count(e.Tokens[span.From].Choices)), beamtree.Probability(p), style.Paint(layout.Bar(p, t.Width(4))),
			theme.Dim.Paint(beamtree.Probability(math.Exp(e.Tokens[span.To-1].Total))), style.Paint(note)))
	}
	return lines
}

// height gives the verdict room for the query's words and its docid's tokens, up to a limit.
func (y *why) height(limit int) int {
	const words, least = 17, 10
	return min(max(words+len(explanation.Spans(-1, y.explanation.Tokens)), least), limit)
}

func (y *why) exports() []views.Exportable {
	if !y.ready() {
		return nil
	}
	e := y.explanation
	return append(append([]views.Exportable{views.TextExport("Verdict", table.Plain(e.Sentence))}, y.wordExports()...),
		views.TableExports("Verdict, token by token", views.FileName("why", y.shown.Search.System, e.Doc), func() table.Table {
			t := table.Table{
				Caption: fmt.Sprintf("%s, for “%s”", e.Doc, y.shown.Search.Query), Notes: []string{e.Sentence},
				Header: []string{"token", "choices", "log-probability", "total"},
			}
			for _, token := range e.Tokens {
				t.Rows = append(t.Rows, []string{strings.TrimSpace(token.Text), strconv.Itoa(token.Choices), fmt.Sprintf("%.4f", token.LogProb), fmt.Sprintf("%.4f", token.Total)})
			}
			return t
		})...)
}
