package data

import (
	"fmt"
	"strings"

	"ddro/engine/corpus"
	"ddro/internal/table"
	"ddro/views/beamtree"
	"ddro/views/layout"
	"ddro/views/theme"
)

// On a small screen the boxes beside the list take turns, on this many pages.
const pages = 3

// Layout puts the list beside the chosen document, its queries and its examples, and the trie beneath it.
func (p *Pane) Layout(w, h int) layout.Node {
	if p.list.Collection == nil {
		return layout.Leaf(layout.Box{ID: documentsBox, Title: "Documents", Draw: func(w, h int) []string {
			if p.loadErr != nil {
				return layout.Failed(w, h, p.loadErr, "Mend the collection, and start ddro again.")
			}
			return layout.Loading(w, h, "Reading the collection", 0, 0, "")
		}})
	}
	filter := layout.Leaf(layout.Box{ID: filterBox, Title: "Filter", Right: p.list.Status(), Size: 1, Draw: func(w, _ int) []string {
		return []string{p.list.Input.Line(w, p.Focused == filterBox)}
	}})
	list := layout.Leaf(layout.Box{ID: documentsBox, Title: "Documents", Right: p.list.Cursor.Position(p.list.Len()), Draw: p.drawList})
	if p.group {
		list.Title = "Documents with one docid"
	}
	p.small = h < 34 || w < 110
	if !p.small {
		docids := layout.Columns(p.trieBox().Weighted(3), p.collisionsBox().Weighted(2)).Sized(min(h/4, 14))
		return layout.Rows(filter, layout.Columns(layout.Rows(list, docids).Weighted(4), layout.Rows(p.documentBox(), p.queriesBox(), p.examplesBox()).Weighted(3)))
	}
	beside := [pages]layout.Node{
		layout.Rows(p.documentBox().Weighted(3), p.queriesBox().Weighted(2)),
		p.examplesBox(),
		layout.Rows(p.trieBox().Weighted(2), p.collisionsBox()),
	}[p.page]
	return layout.Rows(filter, layout.Columns(list.Weighted(4), beside.Weighted(5)))
}

func (p *Pane) drawList(w, h int) []string {
	d, c := &p.list, p.list.Collection
	if d.Len() == 0 {
		return d.Nothing(w, h)
	}
	t := layout.NewTable(w-2, layout.Column{Title: "title", Width: min(w/4, 44)},
		layout.Column{Title: "docid", Width: 24, Flex: true}, layout.Column{Title: "id", Width: min(w/9, 20), Spare: 3}, layout.Column{Title: "train", Right: true, Spare: 1},
		layout.Column{Title: "dev", Right: true, Spare: 2}, layout.Column{Title: "test", Right: true, Spare: 2})
	if w < 44 {
		t = layout.NewTable(w-2, layout.Column{Title: "title", Flex: true})
	} else if w < 60 {
		t = layout.NewTable(w-2, layout.Column{Title: "title", Flex: true}, layout.Column{Title: "docid", Flex: true})
	}
	return append([]string{"  " + t.Header()}, d.Cursor.Lines(w, h-1, d.Len(), p.Focused == documentsBox || p.Focused == filterBox, func(i int) string {
		doc := d.At(i)
		docid := theme.Dim.Paint(table.Plain(p.docid(doc)))
		if p.shape != nil && p.shape.sharers(doc) > 0 {
			docid = theme.Warn.Paint(fmt.Sprintf("×%d ", p.shape.sharers(doc)+1)) + docid
		}
		cells, counts := []string{c.Name(doc), docid, theme.Dim.Paint(table.Plain(c.ID(doc)))}, c.Answers(doc)
		for _, split := range []string{corpus.Train, corpus.Dev, corpus.Test} {
			if counts[split] == 0 {
				cells = append(cells, theme.Faint.Paint("0"))
			} else {
				cells = append(cells, layout.Count(counts[split]))
			}
		}
		return t.Row(cells...)
	})...)
}

// about makes a box about the chosen document.
func (p *Pane) about(id, title string, draw func(w, h, doc int) []string) layout.Node {
	box := layout.Box{ID: id, Title: title}
	if doc, ok := p.list.Chosen(); ok {
		box.Draw = func(w, h int) []string { return draw(w, h, doc) }
	}
	return layout.Leaf(box)
}

func (p *Pane) documentBox() layout.Node {
	title := "Document"
	if doc, ok := p.list.Chosen(); ok {
		title = p.list.Collection.Name(doc)
	}
	return p.about(documentBox, title, func(w, h, doc int) []string {
		return p.reader.Lines(w, h, p.list.Collection, doc, p.docid(doc), p.list.Input.Value())
	})
}

func (p *Pane) queriesBox() layout.Node {
	queries := p.queries()
	box := p.about(queriesBox, "Queries", func(w, h, doc int) []string {
		if len(queries) == 0 {
			return layout.Empty(w, h, "No judged query leads here.", "The model knows it from its text alone.")
		}
		return p.cursors[queriesBox].Lines(w, h, len(queries), p.Focused == queriesBox, func(i int) string {
			q := queries[i]
			return theme.Dim.Paint(layout.Fit(q.Split, 6)) + theme.Good.Paint(beamtree.Mark(q.Grade(doc), q.Top())) + " " + table.Plain(q.Text)
		})
	})
	if len(queries) > 0 {
		box.Right = layout.Count(len(queries)) + " · ✓ answer, ~ related"
	}
	return box
}

// wrapped is the examples, laid out for a width.
type wrapped struct {
	width int
	lines []string
}

func (p *Pane) examplesBox() layout.Node {
	box := p.about(examplesBox, "Training examples", func(w, h, _ int) []string {
		switch {
		case p.shown < 0:
			return layout.Loading(w, h, "Making the examples", 0, 0, "The first time, every document is tokenised.")
		case p.examplesErr != nil:
			return layout.Failed(w, h, p.examplesErr, "Training, in `1`, makes all that they need.")
		case len(p.examples) == 0:
			return layout.Empty(w, h, "SFT has nothing to learn it from.", "Give it text, or a training query.")
		case p.wrapped.width != w:
			p.wrapped = wrapped{w, exampleLines(p.examples, w)}
		}
		return p.scroll.Lines(p.wrapped.lines, h)
	})
	if doc, ok := p.list.Chosen(); ok && len(p.examples) > 0 {
		box.Right = layout.Count(len(p.examples))
		if doc != p.shown {
			box.Right = "of " + p.list.Collection.Name(p.shown)
		}
	}
	return box
}

// exampleLines sets the examples under a heading for each kind.
func exampleLines(examples []Example, w int) []string {
	counts := map[string]int{}
	for _, e := range examples {
		counts[e.Kind]++
	}
	var lines []string
	for i, e := range examples {
		if i == 0 || e.Kind != examples[i-1].Kind {
			lines = append(lines, theme.Accent.Paint(table.Plain(e.Kind))+theme.Dim.Paint(" × "+layout.Count(counts[e.Kind])))
		}
		for j, line := range layout.Wrap(table.Plain(strings.TrimSpace(e.Text)), w-2) {
			lead := "  "
			if j == 0 {
				lead = theme.Faint.Paint("· ")
			}
			lines = append(lines, lead+line)
		}
	}
	return lines
}
