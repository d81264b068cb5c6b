package layout

import (
	"slices"
	"strings"

	"ddro/internal/table"
	"ddro/views/theme"
)

// maxInput is the most characters that a text box holds.
const maxInput = 2000

// Input is a one-line text box with a shell's editing keys. Its caret does not blink, so that
// an idle screen is never redrawn.
type Input struct {
	Placeholder string
	Yields      string // characters that the box, while it is empty, leaves to the bindings
	text        []rune
	caret       int
}

// Value returns the text, which is safe to print.
func (in *Input) Value() string { return string(in.text) }

// Leaves reports whether the box leaves a key to the bindings that it would otherwise type.
func (in *Input) Leaves(key string) bool {
	return len(in.text) == 0 && len(key) == 1 && strings.Contains(in.Yields, key)
}

// Set replaces the text and puts the caret at its end.
func (in *Input) Set(text string) {
	in.text, in.caret = nil, 0
	in.Insert(text)
}

// Insert adds typed or pasted text at the caret.
func (in *Input) Insert(text string) {
	added := []rune(table.Plain(strings.TrimRight(text, "\r\n")))
	added = added[:min(len(added), maxInput-len(in.text))]
	in.text = slices.Insert(in.text, in.caret, added...)
	in.caret += len(added)
}

// Edit obeys an editing key, and reports whether the key is one.
func (in *Input) Edit(key string) bool {
	switch key {
	case "left", "ctrl+b":
		in.caret = max(in.caret-1, 0)
	case "right", "ctrl+f":
		in.caret = min(in.caret+1, len(in.text))
	case "home", "ctrl+a":
		in.caret = 0
	case "end", "ctrl+e":
		in.caret = len(in.text)
	case "alt+b", "ctrl+left", "alt+left":
		in.caret = in.wordStart()
	case "alt+f", "ctrl+right", "alt+right":
		in.caret = in.wordEnd()
	case "backspace", "ctrl+h":
		in.remove(max(in.caret-1, 0), in.caret)
	case "delete", "ctrl+d":
		in.remove(in.caret, min(in.caret+1, len(in.text)))
	case "ctrl+w", "alt+backspace":
		in.remove(in.wordStart(), in.caret)
	case "ctrl+u":
		in.remove(0, in.caret)
	case "ctrl+k":
		in.remove(in.caret, len(in.text))
	default:
		return false
	}
	return true
}

func (in *Input) remove(from, to int) { in.text, in.caret = slices.Delete(in.text, from, to), from }

func (in *Input) wordStart() int {
	i := in.caret
	for i > 0 && in.text[i-1] == ' ' {
		i--
	}
	for i > 0 && in.text[i-1] != ' ' {
		i--
	}
	return i
}

func (in *Input) wordEnd() int {
	i := in.caret
	for i < len(in.text) && in.text[i] == ' ' {
		i++
	}
	for i < len(in.text) && in.text[i] != ' ' {
		i++
	}
	return i
}

// Line draws the box in at most w cells, scrolled so that a focused caret shows.
func (in *Input) Line(w int, focused bool) string {
	caret := ""
	if focused {
		caret = theme.Key.Paint("▏")
	}
	if len(in.text) == 0 {
		return Cut(caret+theme.Dim.Paint(in.Placeholder), w)
	}
	if !focused {
		return Cut(in.Value(), w)
	}
	from := max(in.caret-w, 0)
	for from < in.caret && Width(string(in.text[from:in.caret])) > w-3 {
		from++
	}
	if in.caret < len(in.text) {
		caret = theme.Reverse(string(in.text[in.caret])) + string(in.text[in.caret+1:])
	}
	return Cut(string(in.text[from:in.caret])+caret, w)
}
