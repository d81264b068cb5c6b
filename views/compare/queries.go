package compare

import (
	"fmt"
	"strings"

	"ddro/internal/table"
	"ddro/views/layout"
	"ddro/views/theme"
)

func (p *Pane) queriesBox() layout.Node {
	s, cursor := p.study, p.cursors[queriesBox]
	box := layout.Box{ID: queriesBox, Title: "Queries", Right: "gains first", Bottom: cursor.Position(len(s.listed))}
	if p.losses {
		box.Right = "losses first"
	}
	if p.slice != "" {
		box.Title += ": " + p.slice
	}
	box.Draw = func(w, h int) []string {
		if len(s.listed) == 0 {
			return layout.Empty(w, h, "No query is in this slice.", "`esc` lists them all.")
		}
		columns := []layout.Column{
			{Title: "Δ", Width: 6, Right: true}, {Title: "rank", Width: 7}, {Title: "query", Width: 24, Flex: true},
			{Title: "answer", Width: max(w/5, 16), Spare: 2}, {Title: "cause", Width: 19, Spare: 1},
		}
		if s.causes == nil {
			columns = columns[:4]
		}
		t := layout.NewTable(w-2, columns...)
		remedy := s.remedyLines(w)
		remedy = remedy[:min(len(remedy), h/2)]
		lines := make([]string, h-len(remedy))
		copy(lines, append([]string{"  " + t.Header()}, cursor.Lines(w, len(lines)-1, len(s.listed), p.Focused == queriesBox, func(i int) string {
			o := s.listed[i]
			answer := ""
			if doc, ok := p.answer(o); ok {
				answer = p.query.Collection.Name(doc)
			}
			return t.Row(delta(o.gain()), p.rankChange(o), table.Plain(o.Text), theme.Dim.Paint(answer), p.cause(o))
		})...))
		return append(lines, remedy...)
	}
	return layout.Leaf(box)
}

// answer gives the document that a row names: the one that its cause is about, if it has a cause.
func (p *Pane) answer(o outcome) (doc int, ok bool) {
	if miss := o.misses[o.explained(p.study.cause.Cause)]; miss.Causes != nil {
		return p.query.Collection.Index(miss.Doc)
	}
	return o.answer, o.answer >= 0
}

func (p *Pane) rankChange(o outcome) string {
	var ranks [2]string
	for side, rank := range o.ranks {
		ranks[side] = "–"
		if rank > 0 {
			ranks[side] = fmt.Sprint(rank)
		}
		ranks[side] = p.world.Ink(p.study.pair[side].System).Paint(ranks[side])
	}
	return layout.FitRight(ranks[baseline], 2) + theme.Dim.Paint(" → ") + ranks[system]
}

// delta paints a change in a metric.
func delta(v float64) string {
	switch text := layout.Delta(v); {
	case strings.HasPrefix(text, "+"):
		return theme.Good.Paint(text)
	case strings.HasPrefix(text, "−"):
		return theme.Bad.Paint(text)
	default:
		return theme.Dim.Paint(text)
	}
}
