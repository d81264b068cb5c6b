package data

import (
	"slices"

	"ddro/engine/run"
	"ddro/views"
	"ddro/views/collection"
	"ddro/views/layout"
	"ddro/views/systems"
)

// Keys returns the pane's bindings.
func (p *Pane) Keys() []views.Binding {
	idle := func(also func() bool) func() bool { return func() bool { return p.Typing() == nil && also() } }
	loaded := func() bool { return p.list.Collection != nil }
	hasRows := func() bool { return p.rows(p.Focused) > 0 }
	then := func(act func(key string) views.Intent) func(string) views.Intent {
		return func(key string) views.Intent { return views.Batch{act(key), p.refresh()} }
	}
	focus := func(box string) func(string) views.Intent {
		return func(string) views.Intent { p.Focused = box; return nil }
	}
	arrows := slices.DeleteFunc(slices.Clone(layout.MoveKeys), func(key string) bool { return len(key) == 1 })
	return []views.Binding{
		{Keys: []string{"enter", "esc"}, Help: "leave the filter for the list", Hint: "list", Boxes: []string{filterBox}, Do: focus(documentsBox)},
		{Keys: arrows, Label: "↑ ↓", Help: "choose a document while typing", Hint: "choose", Boxes: []string{filterBox}, Do: then(func(key string) views.Intent { p.move(documentsBox, key); return nil })},
		{Keys: []string{"/"}, Help: "filter the documents", Hint: "filter", When: idle(loaded), Do: focus(filterBox)},
		views.Move("move in a list, or scroll", then(func(key string) views.Intent { p.move(p.Focused, key); return nil })),
		{Keys: []string{"enter"}, Help: "go to the document's queries", Hint: "queries", Boxes: []string{documentsBox}, When: hasRows, Do: func(string) views.Intent {
			p.page, p.Focused = 0, queriesBox
			return nil
		}},
		{Keys: []string{"enter"}, Help: "search for the query, in Explore", Hint: "search", Boxes: []string{queriesBox}, When: hasRows, Do: func(string) views.Intent { return p.openQuery() }},
		{Keys: []string{"enter"}, Help: "list the documents that share the docid", Hint: "list", Boxes: []string{collisionsBox}, When: hasRows, Do: then(func(string) views.Intent {
			p.Focused = documentsBox
			return p.openGroup()
		})},
		{Keys: []string{"[", "]"}, Help: "document, examples or trie, on a small screen", Hint: "examples, trie", When: idle(func() bool { return p.small }), Do: func(key string) views.Intent {
			p.page, p.Focused = (p.page+map[string]int{"[": pages - 1, "]": 1}[key])%pages, documentsBox
			return nil
		}},
		{Keys: []string{"w"}, Help: "why missed? this document, for the last query, in Explore", When: idle(func() bool {
			return p.list.Len() > 0 && p.world.Question.Text != ""
		}), Do: func(string) views.Intent {
			doc, _ := p.list.Chosen()
			return views.Open{Pane: "Explore", Query: p.world.Question.Text, QueryID: p.world.Question.ID, Doc: p.list.Collection.ID(doc)}
		}},
		{Keys: []string{"r"}, Help: "show another run's docids", Hint: "run", When: idle(loaded), Do: p.chooseRun},
		{Keys: []string{"esc"}, Help: "list all documents again", Hint: "all", When: idle(p.list.Narrowed), Do: then(func(string) views.Intent {
			p.group = false
			return p.list.Clear()
		})},
		{Keys: []string{"esc"}, Help: "back to the documents", When: idle(func() bool { return p.Focused != documentsBox }), Do: focus(documentsBox)},
	}
}

func (p *Pane) chooseRun(string) views.Intent {
	menu := views.Menu{Title: "Docids of", Filter: len(p.world.Runs) > 12}
	add := func(system, label, aside string) {
		if system == p.system {
			menu.Index = len(menu.Items)
		}
		menu.Items = append(menu.Items, views.Item{Label: label, Aside: aside, Do: func() views.Intent {
			p.system = system
			return p.refresh()
		}})
	}
	add("", "today's settings", p.world.Config.Docid.Kind)
	for _, r := range p.world.Runs {
		if r.Saved && (r.Run.Kind == run.SFT || r.Run.Kind == run.Imported) {
			add(r.Label, systems.Tag(p.world, r.Label), r.Run.Settings.Docid.Kind)
		}
	}
	return menu
}

func (p *Pane) queries() []collection.Judged {
	if doc, ok := p.list.Chosen(); ok {
		return p.list.Collection.Asking(doc)
	}
	return nil
}

// rows counts the rows of a list.
func (p *Pane) rows(box string) int {
	switch {
	case box == documentsBox:
		return p.list.Len()
	case box == queriesBox:
		return len(p.queries())
	case box == trieBox && p.shape != nil:
		return len(p.shape.levels)
	case box == collisionsBox && p.shape != nil:
		return len(p.shape.groups)
	}
	return 0
}

func (p *Pane) move(box, key string) {
	switch box {
	case documentsBox:
		p.list.Cursor.Move(key, p.list.Len())
	case documentBox:
		p.reader.Scroll.Move(key)
	case examplesBox:
		p.scroll.Move(key)
	case queriesBox, trieBox, collisionsBox:
		p.cursors[box].Move(key, p.rows(box))
	}
}

// click chooses a row. A second click on a query searches for it.
func (p *Pane) click(c views.Click) views.Intent {
	before := p.cursors[queriesBox].Index
	switch c.Box {
	case documentsBox:
		p.list.Cursor.Click(c.Y-1, p.list.Len())
	case trieBox:
		p.cursors[trieBox].Click(c.Y-1, p.rows(trieBox))
	case queriesBox:
		if p.cursors[queriesBox].Click(c.Y, p.rows(queriesBox)) && p.cursors[queriesBox].Index == before {
			return p.openQuery()
		}
	case collisionsBox:
		if p.cursors[collisionsBox].Click(c.Y, p.rows(collisionsBox)) {
			return p.openGroup()
		}
	}
	return nil
}

func (p *Pane) openQuery() views.Intent {
	queries := p.queries()
	q := queries[min(p.cursors[queriesBox].Index, len(queries)-1)]
	return views.Open{Pane: "Explore", Query: q.Text, QueryID: q.ID}
}

func (p *Pane) openGroup() views.Intent {
	p.group = true
	return p.list.Only(p.shape.groups[min(p.cursors[collisionsBox].Index, len(p.shape.groups)-1)])
}
