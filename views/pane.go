// Package views says what a pane is. A pane is a plain struct that shows plain data. It does no
// I/O: it returns an Intent, the app carries that out, and the result comes back as a message.
package views

import (
	"ddro/views/layout"
)

// Pane is one tab of the app. Embed Base for the methods that it does not need.
type Pane interface {
	// Layout returns the boxes for w by h cells. It is called for every frame, key and click, so
	// the work belongs in the boxes' Draw.
	Layout(w, h int) layout.Node
	// Keys returns every binding, whether it applies just now or not: the docs list them all.
	Keys() []Binding
	// Update takes a message of this package.
	Update(msg any) Intent
	// Focus is the ID of the focused box. The app moves it on tab and on a click.
	Focus() string
	SetFocus(id string)
	// Typing returns the text box that has the keyboard, if any. The app gives it every
	// printable and editing key, then sends Edited; other keys go to the bindings.
	Typing() *layout.Input
	// Exportables returns what can be copied or exported just now, the focused box's first.
	Exportables() []Exportable
}

// Base keeps a pane's focus.
type Base struct{ Focused string }

// Focus returns the ID of the focused box.
func (b *Base) Focus() string { return b.Focused }

// SetFocus moves the focus.
func (b *Base) SetFocus(id string) { b.Focused = id }

// Typing returns no text box.
func (b *Base) Typing() *layout.Input { return nil }

// Exportables returns nothing.
func (b *Base) Exportables() []Exportable { return nil }

// The messages that a pane is sent.
type (
	// Opened goes to every pane once, when the workspace is open. No job runs before it.
	Opened struct{}
	// Replaces goes, before Opened, to a pane that takes the place of an earlier one, as when the collection
	// has changed. It may keep the user's choices, but nothing that knows a document by its number.
	Replaces struct{ Earlier Pane }
	// Changed goes to every pane when the World's runs or settings have changed: several times a
	// second during training.
	Changed struct{}
	// Shown and Hidden say that the pane's tab has been chosen or left. Shown follows Opened.
	Shown  struct{}
	Hidden struct{}
	// Edited says that the text in the box of Typing has changed.
	Edited struct{}
	// Click is a press of the left button, at X, Y as the box's Draw counts them. The box already
	// has the focus.
	Click struct {
		Box  string
		X, Y int
	}
	// Wheel is a turn of the wheel over a box, which need not have the focus. Key is "up" or "down".
	Wheel struct{ Box, Key string }
	// Progress is news of the job that Intent started.
	Progress struct {
		Intent      Intent
		Task        string
		Done, Total int
	}
	// Done ends the job that Intent started. A job that was cancelled or superseded sends nothing.
	Done struct {
		Intent Intent
		Value  any
		Err    error
	}
)
