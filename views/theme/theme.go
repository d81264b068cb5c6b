// Package theme holds the colours of the terminal app. A Style is an index into escape
// sequences that are worked out once, so painting is one concatenation.
package theme

import "strconv"

// Style is a role that text can play.
type Style uint8

// The styles. Good, Bad and Warn always go with a sign or a word that says the same.
const (
	Text   Style = iota // the terminal's own colour
	Bold                // headings, and the figure that matters
	Dim                 // labels and asides
	Faint               // borders, axes and the empty part of a bar
	Accent              // whatever has the focus
	Key                 // a key to press; Accent in bold
	Good
	Bad
	Warn
	firstRun
)

// Mode is what the terminal can show. The zero Mode is 256 colours on a dark background.
type Mode struct {
	Light    bool
	NoColour bool // as NO_COLOR asks: bold and faint text remain
}

// shade is a colour of the 256, for a dark background and for a light one.
type shade struct{ dark, light int }

var shades = [...]shade{
	Dim: {246, 242}, Faint: {239, 250}, Accent: {141, 92}, Key: {141, 92},
	Good: {78, 28}, Bad: {203, 160}, Warn: {221, 130},
	firstRun: {75, 26}, {212, 162}, {215, 166}, {109, 66}, {147, 61},
	{80, 30}, {149, 64}, {222, 136}, {210, 167}, {177, 127}, {117, 32}, {158, 35}, {181, 95},
}

var selection = shade{236, 254}

// unpaint leaves the background alone, so that painted text can stand in a Selected line.
const unpaint = "\x1b[22;39m"

var (
	mode     Mode
	opening  [len(shades)]string
	selected string
)

func init() { Use(Mode{}) }

// Use sets the mode for all that is painted afterwards. Call it before drawing starts.
func Use(m Mode) {
	mode = m
	opening = [len(shades)]string{}
	if m.NoColour {
		opening[Faint], opening[Accent] = "\x1b[2m", "\x1b[1m"
	} else {
		for s := Dim; int(s) < len(shades); s++ {
			opening[s] = "\x1b[38;5;" + shades[s].code() + "m"
		}
	}
	opening[Bold] = "\x1b[1m"
	opening[Key] = "\x1b[1m" + opening[Accent]
	selected = "\x1b[48;5;" + selection.code() + "m"
}

// Coloured reports whether colour is in use. Without it, lines need another way to differ.
func Coloured() bool { return !mode.NoColour }

func (s shade) code() string {
	if mode.Light {
		return strconv.Itoa(s.light)
	}
	return strconv.Itoa(s.dark)
}

// Paint returns text in this style. Styles do not nest: paint the pieces, then join them.
func (s Style) Paint(text string) string {
	if opening[s] == "" || text == "" {
		return text
	}
	return opening[s] + text + unpaint
}

// Strong returns text in this style and in bold.
func (s Style) Strong(text string) string { return "\x1b[1m" + opening[s] + text + unpaint }

// Selected lays the cursor's background under a line, which may hold painted text.
func Selected(line string) string {
	if mode.NoColour {
		return line
	}
	return selected + line + "\x1b[49m"
}

// Reverse swaps the text's colour and its background.
func Reverse(text string) string { return "\x1b[7m" + text + "\x1b[27m" }

// Hex returns the style's colour for white paper, as #rrggbb.
func (s Style) Hex() string {
	code := shades[s].light
	var rgb int
	switch {
	case code == 0:
		rgb = 0x1c1c1c
	case code >= 232:
		rgb = (8 + 10*(code-232)) * 0x010101
	default:
		levels := [6]int{0, 95, 135, 175, 215, 255}
		code -= 16
		rgb = levels[code/36]<<16 | levels[code/6%6]<<8 | levels[code%6]
	}
	return "#" + strconv.FormatInt(int64(1<<24|rgb), 16)[1:]
}
