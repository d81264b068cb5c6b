package teaching

import (
	"fmt"
	"slices"

	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/ranking"
	"ddro/views/theme"
)

// longestName is in cells, so that a claim about two documents fits a menu.
const longestName = 28

func name(r ranking.Row) string { return theme.Bold.Paint(layout.Cut(r.Name(), longestName)) }

// Menu offers what can be said of a lookup's chosen document.
func (s *Screen) Menu(l *ranking.Lookup) views.Menu {
	chosen, _ := l.Chosen()
	system, text := l.Shown.System, "A copy of the run learns this, and is called taught."
	if r, _ := s.World.Find(system); r.Guide != "" {
		system, text = r.Alone, text+" It learns, and then searches, without the guide."
	}
	menu := views.Menu{Title: "Teach " + table.Plain(system), Text: text}
	say := func(doc, over ranking.Row) func() views.Intent {
		return func() views.Intent {
			return s.start(l.Query, Teach{System: system, Query: l.Shown.Query, Doc: doc.Doc, Over: over.Doc, Beams: l.Shown.Beams})
		}
	}
	add := func(key, label, aside string, do func() views.Intent) {
		menu.Items = append(menu.Items, views.Item{Key: key, Label: label, Aside: aside, Do: do})
	}
	add("a", name(chosen)+" is the answer", "", say(chosen, ranking.Row{}))
	add("w", name(chosen)+" is wrong", "", say(ranking.Row{}, chosen))
	above := views.Menu{Title: "Above which?", Text: chosen.Name() + " belongs above…"}
	for _, other := range l.Rows {
		if other.Rank > 0 && (other.Rank < chosen.Rank || chosen.Rank == 0) {
			above.Items = append(above.Items, views.Item{Label: name(other), Aside: fmt.Sprint("rank ", other.Rank), Do: say(chosen, other)})
		}
	}
	if len(above.Items) > 0 {
		add("o", name(chosen)+" belongs above…", "", func() views.Intent { return above })
	}
	if relevant, judged := l.Relevant(); judged && relevant.Index != chosen.Index && relevant.Rank != 1 {
		add("r", name(relevant)+" is the answer", "judged relevant", say(relevant, ranking.Row{}))
	}
	add("l", "List the feedback, or undo some", "", func() views.Intent {
		s.query, s.asked = l.Query, Teach{System: system, Query: l.Shown.Query, Beams: l.Shown.Beams}
		return List{}
	})
	return menu
}

// listed offers to undo any of the feedback, the newest first.
func (s *Screen) listed(entries []Entry) views.Intent {
	if len(entries) == 0 {
		return views.Say{Text: "Nothing has been taught yet"}
	}
	menu := views.Menu{Title: "Feedback", Text: "Choose one to undo it.", Filter: len(entries) > 12}
	for i, e := range slices.Backward(entries) {
		aside := layout.Cut(table.Plain(e.Claim), longestName)
		if e.Removed {
			aside = "document removed"
		} else if !e.InForce {
			aside = "overruled"
		}
		menu.Items = append(menu.Items, views.Item{Label: layout.Cut(table.Plain(e.Query), 40), Aside: aside, Do: func() views.Intent { return s.undo(i + 1) }})
	}
	return menu
}
