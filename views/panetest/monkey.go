package panetest

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"ddro/views"
	"ddro/views/layout"
	"ddro/views/screentest"
)

// Monkey presses keys, clicks, resizes, delays and fails jobs and moves checkpoints at random, and checks
// that every frame fills its terminal exactly and that whatever can be exported can be written.
func (b *Harness) Monkey(t *testing.T, seed uint64, moves int) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	w, h := 80, 22
	for range moves {
		screen := layout.Place(b.pane.Layout(w, h), w, h, "")
		screentest.Exact(t, screen.Lines(b.pane.Focus()), w, h)
		box, x, y := screen.Hit(random.IntN(w), random.IntN(h))
		switch n := random.IntN(40); {
		case n == 0:
			w, h = 40+random.IntN(160), 8+random.IntN(45)
		case n == 1:
			b.Hold = true
		case n < 5:
			b.Release()
			b.Fail = nil
		case n == 5:
			b.Wait()
		case n == 6:
			b.World.Runs[random.IntN(len(b.World.Runs))].BestStep++
			b.Tell(views.Changed{})
		case n == 7:
			b.Fail = errors.New("it \x1b[2Jbroke")
		case n == 8:
			b.pane.SetFocus(screen.Next(b.pane.Focus(), 1))
		case n == 9 && len(b.pane.Exportables()) > 0:
			if exports := b.pane.Exportables(); exports[random.IntN(len(exports))].Write(io.Discard) != nil {
				t.Fatal("an export cannot be written")
			}
		case n == 10 && box != "":
			b.Tell(views.Wheel{Box: box, Key: "down"})
		case n < 15 && box != "":
			b.pane.SetFocus(box)
			b.Tell(views.Click{Box: box, X: x, Y: y})
		default:
			bindings := slices.DeleteFunc(b.pane.Keys(), func(k views.Binding) bool { return !k.Applies(b.pane.Focus()) })
			bindings = append(bindings, views.Binding{Keys: []string{"o", "湖", "ctrl+u", "backspace"}})
			keys := bindings[random.IntN(len(bindings))].Keys
			b.carryOut(screentest.Press(b.pane, keys[random.IntN(len(keys))]))
			if items := b.Menu.Items; len(items) > 0 {
				b.Menu = views.Menu{}
				b.carryOut(screentest.Flatten(items[random.IntN(len(items))].Do()))
			}
		}
	}
}
