package teaching

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"ddro/internal/table"
	"ddro/views/collection"
	"ddro/views/layout"
	"ddro/views/systems"
	"ddro/views/theme"
)

// Layout sets the verdict over the two beam trees, and those over the dev queries that moved.
func (s *Screen) Layout(h int, c *collection.Collection, focus string) layout.Node {
	if s.busy || s.err != nil {
		return layout.Leaf(layout.Box{ID: MovesBox, Title: "Teaching", Draw: s.drawWaiting})
	}
	o := s.outcome
	verdict := layout.Box{Title: "Taught", Right: fmt.Sprintf("%d of %d met", o.Met, o.Of), Size: 2, Draw: func(w, _ int) []string {
		return []string{layout.Cut(table.Plain(strings.TrimSpace(s.asked.Query)), w), s.verdict(c, w)}
	}}
	var trees []layout.Node
	for i, system := range []string{o.Parent, o.Run} {
		title := []string{"Before ", "After "}[i] + systems.Tag(s.World, system)
		trees = append(trees, layout.Leaf(layout.Box{ID: treeBoxes[i], Title: title, Draw: func(w, h int) []string {
			if s.trees[i] == nil {
				return nil
			}
			return s.trees[i].Lines(w, h, focus == treeBoxes[i], s.World.Ink(system).Style)
		}}))
	}
	moves := layout.Box{ID: MovesBox, Title: "Other dev queries", Right: s.shift(), Size: min(max(len(s.moves), 1), h/4), Draw: func(w, h int) []string {
		return s.drawMoves(w, h, focus == MovesBox)
	}}
	if len(s.moves) > moves.Size {
		moves.Bottom = s.cursor.Position(len(s.moves))
	}
	return layout.Rows(layout.Leaf(verdict), layout.Columns(trees...), layout.Leaf(moves))
}

func (s *Screen) drawWaiting(w, h int) []string {
	if s.err != nil {
		return layout.Failed(w, h, s.err, "`esc` goes back.")
	}
	return layout.Loading(w, h, cmp.Or(s.progress.Task, "teaching"), s.progress.Done, s.progress.Total, "`esc` stops it.")
}

func (s *Screen) verdict(c *collection.Collection, w int) string {
	doc, named := c.Index(s.subject())
	if !named {
		return theme.Good.Paint("✓ ") + "Undone. The rest was taught afresh."
	}
	claim := " is the answer"
	if over, named := c.Index(s.asked.Over); named && s.asked.Doc != "" {
		claim = " above " + layout.Cut(c.Name(over), w/4)
	} else if named {
		claim = " is wrong"
	}
	ranks := rank(s.outcome.Answers[0].Rank(doc)) + " → " + rank(s.outcome.Answers[1].Rank(doc))
	line := theme.Bold.Paint(layout.Cut(c.Name(doc), w/3)) + claim + ": rank " + theme.Bold.Paint(ranks)
	if !s.outcome.LastMet {
		return theme.Bad.Paint("✗ ") + line + theme.Bad.Paint(", not met")
	}
	return theme.Good.Paint("✓ ") + line
}

func rank(n int) string {
	if n == 0 {
		return ">10"
	}
	return strconv.Itoa(n)
}

func (s *Screen) shift() string {
	o := s.outcome
	if o.Queries == 0 {
		return ""
	}
	return fmt.Sprintf("MRR@10 %s → %s · %s · %s", layout.Metric(o.Before), layout.Metric(o.After),
		theme.Good.Paint(fmt.Sprint(len(o.Better), " better")), theme.Bad.Paint(fmt.Sprint(len(o.Worse), " worse")))
}

func (s *Screen) drawMoves(w, h int, focused bool) []string {
	switch {
	case s.outcome.Queries == 0:
		return []string{theme.Dim.Paint("There are none.")}
	case len(s.moves) == 0:
		return []string{theme.Dim.Paint("None of the " + layout.Count(s.outcome.Queries) + " changed its rank.")}
	}
	return s.cursor.Lines(w, h, len(s.moves), focused, func(i int) string {
		m, sign := s.moves[i], theme.Good.Paint("▲")
		if i < len(s.outcome.Worse) {
			sign = theme.Bad.Paint("▼")
		}
		return fmt.Sprintf("%s %3s → %-3s %s", sign, rank(m.Before), rank(m.After), table.Plain(strings.TrimSpace(m.Query)))
	})
}
