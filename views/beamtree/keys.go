package beamtree

import "ddro/views"

// Keys binds the cursor and the folds of the tree in the focused one of some boxes. Moved is called
// after each key.
func Keys(focused func() *Tree, moved func() views.Intent, boxes ...string) []views.Binding {
	when := func() bool { return focused() != nil }
	do := func(act func(*Tree)) func(string) views.Intent {
		return func(string) views.Intent {
			act(focused())
			return moved()
		}
	}
	move := views.Move("move in the beam tree", func(key string) views.Intent {
		focused().Move(key)
		return moved()
	}, boxes...)
	move.When = when
	return []views.Binding{
		move,
		{Keys: []string{"h", "left"}, Help: "fold a branch, or go to its parent", Boxes: boxes, When: when, Do: do((*Tree).fold)},
		{Keys: []string{"l", "right"}, Help: "unfold a branch", Boxes: boxes, When: when, Do: do((*Tree).unfold)},
		{Keys: []string{"enter"}, Help: "fold or unfold a branch", Hint: "unfold", Boxes: boxes, When: when, Do: do((*Tree).toggle)},
		{Keys: []string{"z"}, Help: "unfold every branch, or fold to fit", Boxes: boxes, When: when, Do: do((*Tree).toggleAll)},
	}
}
