package layout

import (
	"strings"

	"ddro/views/theme"
)

// The arms of a border cell.
const (
	up = 1 << iota
	down
	left
	right
	lit // it borders the focused box
)

var joints = [16]string{
	up: "│", down: "│", up | down: "│", left: "─", right: "─", left | right: "─",
	down | right: "╭", down | left: "╮", up | right: "╰", up | left: "╯",
	up | down | right: "├", up | down | left: "┤", down | left | right: "┬", up | left | right: "┴",
	up | down | left | right: "┼", 0: " ",
}

// span is text that starts at a cell and covers whatever border lies under it.
type span struct {
	text  string
	width int
}

type canvas struct {
	w     int
	arms  []uint8
	spans map[int]span
}

// Lines draws the screen as exactly h lines of exactly w cells, with one box in focus.
func (s Screen) Lines(focus string) []string {
	c := canvas{w: s.w, arms: make([]uint8, max(s.w*s.h, 0)), spans: make(map[int]span, 4*max(s.h, 0))}
	for _, b := range s.Boxes {
		focused := b.ID != "" && b.ID == focus
		c.border(b, focused)
		c.titles(b, focused)
		c.content(b)
		if b.Y+b.H == s.h && b.Bottom != "" && Width(b.Bottom)+6 <= b.W {
			c.put(b.X+b.W-4-Width(b.Bottom), s.h-1, " "+theme.Dim.Paint(b.Bottom)+" ")
		}
	}
	lines := make([]string, max(s.h, 0))
	for y := range lines {
		lines[y] = c.line(y)
	}
	return lines
}

func (c *canvas) border(b Placed, focused bool) {
	var light uint8
	if focused {
		light = lit
	}
	for _, y := range [2]int{b.Y, b.Y + b.H - 1} {
		for i := y*c.w + b.X; i < y*c.w+b.X+b.W-1; i++ {
			c.arms[i] |= right | light
			c.arms[i+1] |= left | light
		}
	}
	for _, x := range [2]int{b.X, b.X + b.W - 1} {
		for y := b.Y; y < b.Y+b.H-1; y++ {
			c.arms[y*c.w+x] |= down | light
			c.arms[(y+1)*c.w+x] |= up | light
		}
	}
}

func (c *canvas) titles(b Placed, focused bool) {
	room := b.W - 6
	if title := Cut(b.Title, room); title != "" {
		room -= Width(title) + 3
		switch {
		case focused && !theme.Coloured():
			title = theme.Reverse(" " + title + " ")
		case focused:
			title = " " + theme.Key.Paint(title) + " "
		default:
			title = " " + theme.Bold.Paint(title) + " "
		}
		c.put(b.X+2, b.Y, title)
	}
	if b.Right == "" || room < min(Width(b.Right), 8) {
		return
	}
	aside := Cut(b.Right, room)
	if !strings.Contains(aside, "\x1b") {
		aside = theme.Dim.Paint(aside)
	}
	c.put(b.X+b.W-4-Width(aside), b.Y, " "+aside+" ")
}

func (c *canvas) content(b Placed) {
	w, h := b.W-4, b.H-2
	var lines []string
	if b.Draw != nil && w > 0 && h > 0 {
		lines = b.Draw(w, h)
	}
	for y := 0; y < h && w > 0; y++ {
		text := ""
		if y < len(lines) {
			text = lines[y]
		}
		c.spans[(b.Y+1+y)*c.w+b.X+2] = span{Fit(text, w), w}
	}
}

func (c *canvas) put(x, y int, text string) { c.spans[y*c.w+x] = span{text, Width(text)} }

func (c *canvas) line(y int) string {
	var line, stretch strings.Builder
	style := theme.Faint
	flush := func() {
		line.WriteString(style.Paint(stretch.String()))
		stretch.Reset()
	}
	for i := y * c.w; i < (y+1)*c.w; {
		if s, ok := c.spans[i]; ok {
			flush()
			line.WriteString(s.text)
			i += s.width
			continue
		}
		if arms := c.arms[i]; arms != 0 {
			next := theme.Faint
			if arms&lit != 0 {
				next = theme.Accent
			}
			if next != style {
				flush()
				style = next
			}
		}
		stretch.WriteString(joints[c.arms[i]&^lit])
		i++
	}
	flush()
	return line.String()
}
