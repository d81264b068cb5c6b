package explore

import (
	"slices"
	"strings"

	"ddro/internal/table"
	"ddro/views"
	"ddro/views/collection"
	"ddro/views/layout"
	"ddro/views/querybox"
	"ddro/views/systems"
	"ddro/views/theme"
)

const suggestions = 12

// Layout puts the results and the document beside the tree. The verdict goes under the tree, or on
// a small screen under both, in the document's place.
func (p *Pane) Layout(w, h int) layout.Node {
	if p.teaching.Open {
		return p.teaching.Layout(h, p.query.Collection, p.Focus())
	}
	waiting := p.waits() && p.searched().Text != p.lookup.Asked().Query
	p.query.Remark = p.remark(w)
	query := p.query.Node(p.Focused == querybox.ID, p.status(), waiting)
	side := min(max(w*2/5, 30), 72)
	switch {
	case p.Focused == pickerBox:
		return layout.Rows(query, layout.Leaf(layout.Box{ID: pickerBox, Title: "Why missed? Which document?", Right: p.picker.Status(), Draw: p.drawPicker}))
	case p.blank():
		return layout.Rows(query, layout.Columns(p.queriesBox(resultsBox).Sized(max(side, min(w/2+4, 72))), layout.Leaf(layout.Box{Title: "Beam tree", Draw: p.drawWelcome})))
	}
	results := layout.Leaf(layout.Box{ID: resultsBox, Title: "Results", Right: p.resultsRemark(), Draw: func(w, h int) []string {
		return p.lookup.Lines(w, h, p.world, p.Focused == resultsBox, nil)
	}})
	tree := layout.Leaf(layout.Box{ID: treeBox, Title: "Beam tree", Right: p.lookup.TreeStatus(), Draw: p.drawTree})
	switch tall := h >= 34; {
	case p.why.open && !tall:
		return layout.Rows(query, layout.Columns(results.Sized(side), tree), p.whyBox().Sized((h-5)*9/17))
	case !tall:
		return layout.Rows(query, layout.Columns(layout.Rows(results.Sized(min(11, h-8)), p.documentBox()).Sized(side), tree))
	case p.why.open:
		tree = layout.Rows(tree, p.whyBox().Sized(p.why.height(h/2)))
	}
	left := layout.Rows(results.Sized(13), p.documentBox(), p.queriesBox(recentBox).Sized(min(h/6, suggestions)))
	return layout.Rows(query, layout.Columns(left.Sized(side), tree))
}

// blank reports whether there is neither an answer nor a search for one.
func (p *Pane) blank() bool { return p.lookup.Asking().Blank() }

func (p *Pane) status() string {
	if !p.world.Open {
		return ""
	}
	status, how := systems.Describe(p.world, p.checkpoint()), p.lookup.Status()
	if how == "" {
		return status
	}
	return status + theme.Dim.Paint(" · ") + how
}

func (p *Pane) drawTree(w, h int) []string {
	if p.system == "" && p.world.IsBaseline(p.checkpoint().System) {
		return systems.NotReady(w, h, p.world, "sft")
	}
	return p.lookup.TreeLines(w, h, p.world, p.Focused == treeBox)
}

func (p *Pane) drawWelcome(w, h int) []string {
	if p.world.Open && p.system == "" && p.world.IsBaseline(p.checkpoint().System) {
		return systems.NotReady(w, h, p.world, "sft")
	}
	return layout.Empty(w, h, "The model answers by spelling out a document's docid, token by token. Every branch that it weighs is drawn here.",
		"Type a question, or press `]` for a judged one.")
}

func (p *Pane) documentBox() layout.Node {
	box := layout.Box{ID: documentBox, Title: "Document"}
	if r, ok := p.lookup.Chosen(); ok {
		box.Title = r.Name()
		box.Draw = func(w, h int) []string {
			if p.why.ready() && p.why.shown.Doc == r.Index {
				r.Docid = p.why.explanation.Docid
			}
			notice := p.noticeLines(w)
			if len(notice) >= h {
				return notice
			}
			return append(notice, p.reader.Lines(w, h-len(notice), p.query.Collection, r.Index, r.Docid, p.lookup.Shown.Query)...)
		}
	} else if len(p.lookup.Rows) > 0 {
		box.Draw = func(w, h int) []string { return layout.Empty(w, h, "The collection has no such document.", "") }
	}
	return layout.Leaf(box)
}

// queries lists the earlier queries, then some judged ones.
func (p *Pane) queries() []collection.Judged {
	queries := p.query.History()
	if p.query.Collection == nil {
		return queries
	}
	earlier := queries
	for _, j := range p.query.Collection.Suggest(suggestions) {
		if !slices.ContainsFunc(earlier, func(e collection.Judged) bool { return e.Text == j.Text }) {
			queries = append(queries, j)
		}
	}
	return queries
}

func (p *Pane) askRecent() views.Intent {
	queries := p.queries()
	p.query.Set(queries[min(p.recent.Index, len(queries)-1)])
	p.query.Remember()
	p.Focused, p.recent.Index = resultsBox, 0
	return p.ask()
}

func (p *Pane) queriesBox(id string) layout.Node {
	earlier, title := len(p.query.History()), "Try one of these"
	if earlier > 0 {
		title = "History, and more to try"
	}
	return layout.Leaf(layout.Box{ID: id, Title: title, Draw: func(w, h int) []string {
		queries := p.queries()
		switch {
		case p.loadErr != nil:
			return layout.Failed(w, h, p.loadErr, "Mend the collection, and start ddro again.")
		case p.query.Collection == nil:
			return layout.Loading(w, h, "Reading the collection", 0, 0, "")
		case len(queries) == 0:
			return layout.Empty(w, h, "The collection has no queries to suggest.", "Type one of your own.")
		}
		return p.recent.Lines(w, h, len(queries), p.Focused == id, func(i int) string {
			if text := table.Plain(strings.TrimSpace(queries[i].Text)); i < earlier || earlier == 0 && id == resultsBox {
				return text
			}
			return theme.Dim.Paint(table.Plain(queries[i].Text))
		})
	}})
}

func (p *Pane) drawPicker(w, h int) []string {
	d := &p.picker
	lines := []string{theme.Key.Paint("/ ") + d.Input.Line(w-2, true)}
	if d.Len() == 0 {
		return append(lines, d.Nothing(w, h-1)...)
	}
	return append(lines, d.Cursor.Lines(w, h-1, d.Len(), true, func(i int) string {
		return layout.Spread(d.Collection.Name(d.At(i)), theme.Dim.Paint(layout.Cut(table.Plain(d.Collection.ID(d.At(i))), w/3)), min(w-2, 100))
	})...)
}
