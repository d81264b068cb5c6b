package teaching

import (
	"slices"

	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/collection"
	"ddro/views/layout"
)

// MovesBox has the focus when the screen opens.
const MovesBox = "dev queries"

var treeBoxes = []string{"tree before", "tree after"}

// A Screen stands in for its pane's boxes from the giving of feedback until the user goes back.
type Screen struct {
	World *views.World
	Open  bool

	query    collection.Judged
	asked    Teach
	busy     bool
	progress views.Progress
	err      error
	outcome  Outcome
	trees    [2]*beamtree.Tree
	moves    []Move // the worse first
	cursor   layout.Cursor
}

func (s *Screen) start(query collection.Judged, in Teach) views.Intent {
	*s = Screen{World: s.World, Open: true, query: query, asked: in, busy: true}
	return in
}

func (s *Screen) undo(number int) views.Intent {
	return s.start(s.query, Teach{System: s.asked.System, Query: s.asked.Query, Beams: s.asked.Beams, Undo: number})
}

// Update takes the Progress and the Done of its own jobs. Once one has made a run, or removed it, it
// gives the system to search with from then on.
func (s *Screen) Update(c *collection.Collection, msg any) (intent views.Intent, system string) {
	switch msg := msg.(type) {
	case views.Progress:
		if _, own := msg.Intent.(Teach); own {
			s.progress = msg
		}
	case views.Done:
		switch in := msg.Intent.(type) {
		case List:
			if msg.Err != nil {
				return views.Say{Text: msg.Err.Error(), Failed: true}, ""
			}
			return s.listed(msg.Value.([]Entry)), ""
		case Teach:
			s.busy, s.err = false, msg.Err
			if msg.Err == nil {
				return s.show(c, in, msg.Value.(Outcome))
			}
		}
	}
	return nil, ""
}

func (s *Screen) show(c *collection.Collection, in Teach, o Outcome) (intent views.Intent, system string) {
	if o.Run == "" {
		s.Open = false
		return views.Say{Text: "No feedback is left, so there is no taught run"}, o.Parent
	}
	s.outcome, s.moves, s.asked.System = o, slices.Concat(o.Worse, o.Better), o.Run
	grades := s.query.Grades()
	if doc, named := c.Index(in.Doc); named {
		grades = map[int]int{doc: 1}
	}
	for i, answer := range o.Answers {
		s.trees[i] = beamtree.New(answer, grades)
		if doc, named := c.Index(s.subject()); named && s.trees[i] != nil {
			s.trees[i].Point(doc)
		}
	}
	return nil, o.Run
}

// subject is the id of the document that the feedback is about.
func (s *Screen) subject() string {
	if s.asked.Doc == "" {
		return s.asked.Over
	}
	return s.asked.Doc
}

// Keys returns the bindings of the open screen. focus gives the pane's focused box.
func (s *Screen) Keys(focus func() string) []views.Binding {
	open := func() bool { return s.Open }
	done := func() bool { return s.Open && !s.busy && s.err == nil }
	tree := func() *beamtree.Tree {
		if at := slices.Index(treeBoxes, focus()); at >= 0 {
			return s.trees[at]
		}
		return nil
	}
	choose := views.Move("after teaching: choose a dev query", func(key string) views.Intent { s.Move(MovesBox, key); return nil }, MovesBox)
	choose.When = done
	keys := []views.Binding{
		{Keys: []string{"esc", "x"}, Label: "esc", Help: "after teaching: go back to the search; before it ends, stop it", Hint: "back", When: open, Do: s.close},
		{Keys: []string{"enter"}, Help: "after teaching: ask the chosen dev query", Hint: "ask", Boxes: []string{MovesBox}, When: func() bool { return done() && len(s.moves) > 0 }, Do: func(string) views.Intent {
			s.Open = false
			return views.Open{Pane: "Explore", Query: s.moves[s.cursor.Index].Query, QueryID: s.moves[s.cursor.Index].ID}
		}},
		{Keys: []string{"z"}, Help: "after teaching: undo the newest feedback", Hint: "undo", When: done, Do: func(string) views.Intent { return s.undo(Last) }},
		{Keys: []string{"c"}, Help: "after teaching: compare the taught run with its parent", Hint: "compare", When: done, Do: func(string) views.Intent {
			return views.Open{Pane: "Compare", System: s.outcome.Run, Against: s.outcome.Parent}
		}},
		choose,
	}
	if s.Open { // the pane's own tree has the same keys, which the help lists once
		keys = append(keys, beamtree.Keys(tree, func() views.Intent { return nil }, treeBoxes...)...)
	}
	return keys
}

func (s *Screen) close(string) views.Intent {
	s.Open = false
	if !s.busy {
		return nil
	}
	return views.Batch{views.Cancel{Intent: s.asked}, views.Say{Text: "Stopped. The feedback is kept, and is taught with the next"}}
}

// Move moves the cursor of one of its boxes.
func (s *Screen) Move(box, key string) {
	if at := slices.Index(treeBoxes, box); at >= 0 && s.trees[at] != nil {
		s.trees[at].Move(key)
	} else if box == MovesBox {
		s.cursor.Move(key, len(s.moves))
	}
}

// Click puts the cursor of one of its boxes on a line.
func (s *Screen) Click(c views.Click) {
	if at := slices.Index(treeBoxes, c.Box); at >= 0 && s.trees[at] != nil {
		s.trees[at].Click(c.Y)
	} else if c.Box == MovesBox {
		s.cursor.Click(c.Y, len(s.moves))
	}
}

// Has reports whether a box is one of the screen's.
func Has(box string) bool { return box == MovesBox || slices.Contains(treeBoxes, box) }
