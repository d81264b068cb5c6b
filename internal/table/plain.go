package table

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain returns s as one line that is safe to print on a terminal. A tab or a
// line break becomes a space. Any other control character, and so any escape
// code, is spelt out (\x1b), as is a mark that changes the direction of writing
// (\u202e). A byte that is not UTF-8 becomes U+FFFD.
func Plain(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, active) {
		return s
	}
	var out strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		switch {
		case !active(r):
			out.WriteRune(r)
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case r < 0x100:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// PlainJSON returns JSON of the same meaning that is safe to print on a terminal. It escapes what
// Plain spells out and encoding/json leaves raw: DEL, the C1 controls and the marks of direction.
func PlainJSON(text string) string {
	raw := func(r rune) bool { return r >= 0x7f && active(r) }
	if !strings.ContainsFunc(text, raw) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if raw(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// active tells whether a terminal may act on r instead of drawing it.
func active(r rune) bool {
	if r < 0x100 {
		return unicode.IsControl(r)
	}
	return r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}
