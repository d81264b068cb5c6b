// Package layout draws what panes are made of: joined boxes, lists, bars and a text box.
// Its strings may be painted, and its widths are in terminal cells. Users' text must pass
// through table.Plain before it comes here.
package layout

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Width returns how many cells s takes.
func Width(s string) int {
	width := 0
	for i := 0; i < len(s); {
		switch c := s[i]; {
		case c == '\x1b':
			end := strings.IndexByte(s[i:], 'm')
			if end < 0 {
				return ansi.StringWidth(s)
			}
			i += end + 1
		case c < utf8.RuneSelf:
			width++
			i++
		default:
			r, size := utf8.DecodeRuneInString(s[i:])
			if !narrow(r) {
				return ansi.StringWidth(s)
			}
			width++
			i += size
		}
	}
	return width
}

// narrow knows the characters that frames are full of, which spares them grapheme clustering.
func narrow(r rune) bool {
	return r >= 0x2800 && r <= 0x28ff || r >= 0x2500 && r <= 0x25fc || r >= 0xb0 && r < 0x300 ||
		r >= 0x391 && r <= 0x3c9 || r == '…' || r == '−' || r == '✓' || r == '✗' || r == '★'
}

// Spaces returns n spaces, or none if n is negative.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Cut shortens s to at most w cells, ending it with an ellipsis if anything was lost.
func Cut(s string, w int) string {
	switch {
	case w <= 0:
		return ""
	case Width(s) <= w:
		return s
	}
	return ansi.Truncate(s, w, "…")
}

// Fit makes s exactly w cells wide, by cutting it or by padding its right.
func Fit(s string, w int) string {
	width := Width(s)
	if width > w {
		s = Cut(s, w)
		width = Width(s)
	}
	return s + Spaces(w-width)
}

// FitRight is Fit with the padding on the left.
func FitRight(s string, w int) string {
	s = Cut(s, w)
	return Spaces(w-Width(s)) + s
}

// Centre is Fit with the padding on both sides.
func Centre(s string, w int) string { return Fit(Spaces((w-Width(s))/2)+s, w) }

// Spread puts left and right at the ends of a line of w cells. Left is cut first.
func Spread(left, right string, w int) string {
	if right == "" {
		return Fit(left, w)
	}
	right = Cut(" "+right, w)
	return Fit(left, w-Width(right)) + right
}

// Wrap breaks text into lines of at most w cells, at spaces where it can. Paint the lines
// afterwards, or paint single words.
func Wrap(text string, w int) []string {
	lines := strings.Split(ansi.Wrap(text, max(w, 2), ""), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}
