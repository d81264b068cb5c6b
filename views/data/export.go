package data

import (
	"strconv"

	"ddro/internal/table"
	"ddro/views"
)

// Exportables returns the chosen document and each box's table, the focused one first.
func (p *Pane) Exportables() []views.Exportable {
	exports, c := map[string][]views.Exportable{}, p.list.Collection
	if doc, ok := p.list.Chosen(); ok {
		exports[documentBox] = c.DocumentExports(doc, p.docid(doc))
		exports[documentsBox] = views.TableExports("Documents listed", "documents", p.documentsTable)
		exports[queriesBox] = views.TableExports("Queries", views.FileName("queries", c.ID(doc)), func() table.Table {
			t := table.Table{Header: []string{"id", "split", "grade", "query"}}
			for _, q := range c.Asking(doc) {
				t.Rows = append(t.Rows, []string{q.ID, q.Split, strconv.Itoa(q.Grade(doc)), q.Text})
			}
			return t
		})
	}
	if len(p.examples) > 0 {
		exports[examplesBox] = views.TableExports("Training examples", views.FileName("examples", c.ID(p.shown)), func() table.Table {
			t := table.Table{Header: []string{"kind", "input"}}
			for _, e := range p.examples {
				t.Rows = append(t.Rows, []string{e.Kind, e.Text})
			}
			return t
		})
	}
	if p.shape != nil {
		exports[trieBox] = views.TableExports("Trie", "trie", p.trieTable)
	}
	if p.rows(collisionsBox) > 0 {
		exports[collisionsBox] = views.TableExports("Collisions", "collisions", p.collisionsTable)
	}
	return views.FocusedFirst(exports, p.Focused, documentBox, documentsBox, queriesBox, examplesBox, trieBox, collisionsBox)
}

func (p *Pane) documentsTable() table.Table {
	t, c := table.Table{Header: []string{"id", "title", "docid"}}, p.list.Collection
	for row := range p.list.Len() {
		doc := p.list.At(row)
		t.Rows = append(t.Rows, []string{c.ID(doc), c.Title(doc), p.docid(doc)})
	}
	return t
}

func (p *Pane) trieTable() table.Table {
	t := table.Table{Header: []string{"depth", "nodes", "mean branching", "max branching", "docids ending"}}
	for i, l := range p.shape.levels {
		t.Rows = append(t.Rows, []string{
			strconv.Itoa(i + 1), strconv.Itoa(l.nodes), strconv.FormatFloat(l.branching(), 'f', 2, 64), strconv.Itoa(l.widest), strconv.Itoa(l.ends),
		})
	}
	return t
}

func (p *Pane) collisionsTable() table.Table {
	t, c := table.Table{Header: []string{"group", "docid", "id", "title"}}, p.list.Collection
	for i, group := range p.shape.groups {
		for _, doc := range group {
			t.Rows = append(t.Rows, []string{strconv.Itoa(i + 1), p.docid(int(doc)), c.ID(int(doc)), c.Title(int(doc))})
		}
	}
	return t
}
