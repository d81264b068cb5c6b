package views

import (
	"slices"
	"strings"

	"ddro/views/layout"
)

// Binding is one row of the key table, which drives dispatch, the help, the footer and the docs.
// The first binding that matches wins, and a pane's come before the app's.
type Binding struct {
	Keys  []string    // as Bubble Tea names them: "j", "G", " ", "enter", "ctrl+s"
	Label string      // how the keys are shown, if not simply as Keys
	Help  string      // what they do: a short phrase in lower case
	Hint  string      // a word or two for the footer; without one they appear only in the help
	Boxes []string    // the boxes whose focus they need; none for any
	When  func() bool // a further condition; optional
	Do    func(key string) Intent
}

// Move binds layout.MoveKeys in some boxes.
func Move(help string, do func(key string) Intent, boxes ...string) Binding {
	return Binding{Keys: layout.MoveKeys, Label: "j k g G", Help: help, Boxes: boxes, Do: do}
}

// Applies reports whether the binding is in force while a box has the focus.
func (b Binding) Applies(focus string) bool {
	return (len(b.Boxes) == 0 || slices.Contains(b.Boxes, focus)) && (b.When == nil || b.When())
}

var keyNames = map[string]string{" ": "space", "left": "←", "right": "→", "up": "↑", "down": "↓"}

// Shown returns the keys as a person reads them.
func (b Binding) Shown() string {
	if b.Label != "" {
		return b.Label
	}
	names := slices.Clone(b.Keys)
	for i, key := range names {
		if name, ok := keyNames[key]; ok {
			names[i] = name
		}
	}
	return strings.Join(names, " ")
}

// Press gives a key to a pane: to its text box, if one has the keyboard and wants the key, else
// to the first binding that matches. Text is what the key types, if anything.
func Press(p Pane, key, text string) (intent Intent, taken bool) {
	if in := p.Typing(); in != nil && !in.Leaves(key) {
		before := in.Value()
		if text != "" {
			in.Insert(text)
		}
		if text != "" || in.Edit(key) {
			if in.Value() == before {
				return nil, true
			}
			return p.Update(Edited{}), true
		}
	}
	return Dispatch(p.Keys(), p.Focus(), key)
}

// Dispatch calls the first binding that matches a key.
func Dispatch(bindings []Binding, focus, key string) (intent Intent, taken bool) {
	for _, b := range bindings {
		if slices.Contains(b.Keys, key) && b.Applies(focus) {
			return b.Do(key), true
		}
	}
	return nil, false
}
