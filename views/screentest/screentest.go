// Package screentest drives panes in tests and holds their screens to golden files.
// `go test ./views/... -update` rewrites the files.
package screentest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/golden"

	"ddro/views"
	"ddro/views/layout"
)

// Lines draws a pane as it is in a terminal of w by h, less the app's header and footer.
func Lines(p views.Pane, w, h int) []string {
	return layout.Place(p.Layout(w, h-2), w, h-2, "").Lines(p.Focus())
}

// Text is Lines as one string without colours.
func Text(p views.Pane, w, h int) string {
	return ansi.Strip(strings.Join(Lines(p, w, h), "\n")) + "\n"
}

// Golden compares a pane at 80×24 and 160×48 with testdata/<test>/<size>.golden, then calls Fits.
func Golden(t *testing.T, p views.Pane) {
	t.Helper()
	for _, size := range [][2]int{{80, 24}, {160, 48}} {
		t.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(t *testing.T) {
			golden.RequireEqual(t, []byte(Text(p, size[0], size[1])))
		})
	}
	Fits(t, p)
}

// Fits checks that a pane fills terminals of many sizes exactly, with each box zoomed too.
func Fits(t *testing.T, p views.Pane) {
	t.Helper()
	for _, size := range [][2]int{{40, 10}, {61, 17}, {80, 24}, {99, 31}, {120, 24}, {160, 48}, {301, 90}} {
		w, h := size[0], size[1]-2
		whole := layout.Place(p.Layout(w, h), w, h, "")
		Exact(t, whole.Lines(p.Focus()), w, h)
		for _, b := range whole.Boxes {
			Exact(t, layout.Place(p.Layout(w, h), w, h, b.ID).Lines(b.ID), w, h)
		}
	}
}

// Exact checks that there are h lines of w cells, with no control character but in a colour code.
func Exact(t *testing.T, lines []string, w, h int) {
	t.Helper()
	if len(lines) != h {
		t.Fatalf("at %d×%d there are %d lines", w, h, len(lines))
	}
	for i, line := range lines {
		if got := ansi.StringWidth(line); got != w {
			t.Fatalf("at %d×%d line %d is %d wide: %q", w, h, i+1, got, ansi.Strip(line))
		}
		if strings.ContainsFunc(colourCode.ReplaceAllString(line, ""), unicode.IsControl) {
			t.Fatalf("at %d×%d line %d holds a control character: %q", w, h, i+1, line)
		}
	}
}

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Press presses keys as the app would, and returns the intents that came of them, unbatched.
func Press(p views.Pane, keys ...string) []views.Intent {
	var intents []views.Intent
	for _, key := range keys {
		text := ""
		if utf8.RuneCountInString(key) == 1 {
			text = key
		}
		intent, _ := views.Press(p, key, text)
		intents = append(intents, Flatten(intent)...)
	}
	return intents
}

// Type presses a key for each character of text.
func Type(p views.Pane, text string) []views.Intent { return Press(p, strings.Split(text, "")...) }

// Flatten lists the intents in one, which may be nil or a Batch.
func Flatten(intent views.Intent) []views.Intent {
	switch intent := intent.(type) {
	case nil:
		return nil
	case views.Batch:
		var all []views.Intent
		for _, each := range intent {
			all = append(all, Flatten(each)...)
		}
		return all
	}
	return []views.Intent{intent}
}
