package data

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ddro/internal/table"
	"ddro/views/layout"
	"ddro/views/systems"
	"ddro/views/theme"
)

// noShape says why there are no docids to show, or gives nil if there are.
func (p *Pane) noShape(w, h int) []string {
	switch {
	case p.shape != nil:
		return nil
	case p.shapeErr != nil && !p.surveying:
		return layout.Failed(w, h, p.shapeErr, "Training, in `1`, makes the docids; `r` shows another run's.")
	}
	return layout.Loading(w, h, cmp.Or(p.progress.Task, "Making the docids"), p.progress.Done, p.progress.Total, "")
}

func (l level) branching() float64 { return float64(l.nodes) / float64(l.parents) }

func (p *Pane) trieBox() layout.Node {
	s := p.shape
	box := layout.Box{ID: trieBox, Title: "Trie", Draw: p.noShape}
	if p.system != "" {
		box.Title += " of " + systems.Tag(p.world, p.system)
	}
	if s == nil {
		return layout.Leaf(box)
	}
	box.Right = layout.Count(s.Index.Trie.Len()) + " nodes"
	if s.Index.Kind != "" {
		box.Right = table.Plain(s.Index.Kind) + " · " + box.Right
	}
	box.Draw = func(w, h int) []string {
		most := 0
		for _, l := range s.levels {
			most = max(most, l.nodes)
		}
		digits := len(layout.Count(most))
		t := layout.NewTable(w-2, layout.Column{Title: "depth", Right: true}, layout.Column{Title: "nodes", Width: digits, Right: true},
			layout.Column{Width: 4, Flex: true, Spare: 1}, layout.Column{Title: "branching", Right: true},
			layout.Column{Title: "max", Width: len(layout.Count(s.levels[0].widest)), Right: true, Spare: 2}, layout.Column{Title: "ends", Width: digits, Right: true, Spare: 3})
		summary := layout.Wrap(fmt.Sprintf("A docid has %.1f tokens on average, of which the first %.1f settle it.", s.tokens, s.unique), w)
		lines := append([]string{"  " + t.Header()}, p.cursors[trieBox].Lines(w, max(h-1-len(summary), 1), len(s.levels), p.Focused == trieBox, func(i int) string {
			l, style := s.levels[i], theme.Accent
			if l.widest == 1 {
				style = theme.Faint
			}
			return t.Row(fmt.Sprint(i+1), layout.Count(l.nodes), style.Paint(layout.Bar(float64(l.nodes)/float64(most), t.Width(2))),
				layout.Figure(l.branching()), layout.Count(l.widest), theme.Dim.Paint(layout.Count(l.ends)))
		})...)
		for _, line := range summary {
			lines = append(lines, theme.Dim.Paint(line))
		}
		return lines
	}
	return layout.Leaf(box)
}

func (p *Pane) collisionsBox() layout.Node {
	s := p.shape
	box := layout.Box{ID: collisionsBox, Title: "Collisions"}
	if s == nil {
		return layout.Leaf(box)
	}
	if len(s.groups) > 0 {
		box.Right = layout.Count(s.shared) + " documents"
	}
	box.Draw = func(w, h int) []string {
		if len(s.groups) == 0 {
			return layout.Empty(w, h, "✓ No two documents share a docid.", "")
		}
		digits := len(fmt.Sprint(len(s.groups[0])))
		return p.cursors[collisionsBox].Lines(w, h, len(s.groups), p.Focused == collisionsBox, func(i int) string {
			group := s.groups[i]
			names := make([]string, min(len(group), 4))
			for j := range names {
				names[j] = p.list.Collection.Name(int(group[j]))
			}
			return theme.Warn.Paint(fmt.Sprintf("×%-*d ", digits, len(group))) + strings.Join(slices.Compact(names), ", ") + "  " + theme.Dim.Paint(table.Plain(p.docid(int(group[0]))))
		})
	}
	return layout.Leaf(box)
}
