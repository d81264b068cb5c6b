package querybox

import (
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/collection"
)

// The most queries that a menu lists from each split.
const listed = 10000

// Keys binds the box. Ask searches for its query; enter and esc move the focus to the box named next.
func (q *Box) Keys(pane views.Pane, next string, ask func() views.Intent) []views.Binding {
	box := []string{ID}
	judged := func() bool { return q.Collection != nil && len(q.Collection.Suggest(1)) > 0 }
	leave := func(string) views.Intent {
		q.Remember()
		pane.SetFocus(next)
		return nil
	}
	step := func(key string) views.Intent {
		if q.Split == "" {
			q.Remember()
		}
		if len(key) == 1 && pane.Focus() == ID {
			pane.SetFocus(next)
		}
		if key == "[" || key == "ctrl+p" {
			q.step(-1)
		} else {
			q.step(1)
		}
		return ask()
	}
	menu := func(title string, queries []collection.Judged) views.Intent {
		items := make([]views.Item, len(queries))
		for i, j := range queries {
			items[i] = views.Item{Label: table.Plain(j.Text), Aside: j.Split, Do: func() views.Intent {
				q.Remember()
				q.Set(j)
				return ask()
			}}
		}
		return views.Menu{Title: title, Items: items, Filter: true}
	}
	return []views.Binding{
		{Keys: []string{"enter"}, Help: "search, and go to the results", Hint: "results", Boxes: box, Do: func(key string) views.Intent {
			return views.Batch{leave(key), ask()}
		}},
		{Keys: []string{"esc"}, Help: "leave the query box", Hint: "other keys", Boxes: box, Do: leave},
		{Keys: []string{"up", "down"}, Help: "earlier and later queries", Hint: "history", Boxes: box, Do: func(key string) views.Intent {
			switch {
			case key == "up" && q.recall(1), key == "down" && q.recall(-1):
				return ask()
			case key == "down":
				return leave(key)
			}
			return nil
		}},
		{Keys: []string{"ctrl+p", "ctrl+n"}, Help: "the previous or next judged query, while typing", Boxes: box, When: judged, Do: step},
		{Keys: []string{"/", "i"}, Label: "/", Help: "type a new query (i edits this one)", Hint: "query", When: q.idle(pane, nil), Do: func(key string) views.Intent {
			q.Remember()
			q.Input.Yields = ""
			pane.SetFocus(ID)
			if key == "/" {
				q.Input.Set("")
			} else {
				q.Input.Set(q.Text)
			}
			return nil
		}},
		{Keys: []string{"[", "]"}, Help: "the previous or next judged query", Hint: "judged", When: q.idle(pane, judged), Do: step},
		{Keys: []string{"J"}, Help: "choose a judged query", When: q.idle(pane, judged), Do: func(string) views.Intent {
			var queries []collection.Judged
			for _, split := range collection.Splits {
				for i, query := range q.Collection.Queries[split][:min(listed, len(q.Collection.Queries[split]))] {
					queries = append(queries, collection.Judged{Query: query, Split: split, Index: i})
				}
			}
			return menu("Judged queries", queries)
		}},
		{Keys: []string{"H"}, Help: "choose an earlier query", When: q.idle(pane, func() bool { return len(q.world.History) > 0 }), Do: func(string) views.Intent {
			return menu("History", q.History())
		}},
	}
}

// idle makes a binding's condition: that its key would not be typed into the box, and that also holds, if given.
func (q *Box) idle(pane views.Pane, also func() bool) func() bool {
	return func() bool {
		return (pane.Typing() == nil || q.Input.Yields != "" && q.Input.Value() == "") && (also == nil || also())
	}
}
