package panetest

import (
	"slices"
	"strings"
	"testing"

	"ddro/views"
	"ddro/views/layout"
	"ddro/views/screentest"
)

// Shows fails unless the screen at 160×48 holds every text.
func (b *Harness) Shows(texts ...string) {
	b.t.Helper()
	screen := screentest.Text(b.pane, 160, 48)
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			b.t.Fatalf("no %q on the screen:\n%s", text, screen)
		}
	}
}

// Lacks fails if the screen at 160×48 holds a text.
func (b *Harness) Lacks(text string) {
	b.t.Helper()
	if screen := screentest.Text(b.pane, 160, 48); strings.Contains(screen, text) {
		b.t.Fatalf("%q is on the screen:\n%s", text, screen)
	}
}

// Click clicks on the first place where a text stands at 160×48.
func (b *Harness) Click(text string) {
	b.t.Helper()
	b.Shows(text)
	for y, line := range strings.Split(screentest.Text(b.pane, 160, 48), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			box, x, y := layout.Place(b.pane.Layout(160, 46), 160, 46, "").Hit(layout.Width(before), y)
			b.pane.SetFocus(box)
			b.Tell(views.Click{Box: box, X: x, Y: y})
			return
		}
	}
}

// Export writes one of the pane's exports.
func (b *Harness) Export(label, format string) string {
	b.t.Helper()
	exports := b.pane.Exportables()
	i := slices.IndexFunc(exports, func(o views.Exportable) bool { return o.Label == label && o.Format == format })
	if i < 0 {
		b.t.Fatalf("%s is not offered as %s", label, format)
	}
	var text strings.Builder
	if err := exports[i].Write(&text); err != nil {
		b.t.Fatal(err)
	}
	return text.String()
}

// Frames times the drawing of a pane at 160×48.
func Frames(b *testing.B, pane views.Pane) {
	b.Helper()
	for b.Loop() {
		screentest.Lines(pane, 160, 48)
	}
}
