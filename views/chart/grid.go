package chart

import (
	"math"
	"strings"

	"ddro/views/theme"
)

const blank = '\u2800' // the braille cell without dots

// dotBits are the bits of a braille cell, by the dot's row from the bottom and its column.
var dotBits = [4][2]rune{{0x40, 0x80}, {0x04, 0x20}, {0x02, 0x10}, {0x01, 0x08}}

type cell struct {
	glyph rune // 0 where nothing is drawn
	style theme.Style
}

// grid is cells of 2 by 4 dots. Rows and dots count from the bottom left.
type grid struct {
	w, h  int
	cells []cell
}

func newGrid(w, h int) grid { return grid{w, h, make([]cell, w*h)} }

func (g grid) put(x, y int, glyph rune, style theme.Style) {
	if x >= 0 && x < g.w && y >= 0 && y < g.h {
		g.cells[y*g.w+x] = cell{glyph, style}
	}
}

func (g grid) write(x, y int, text string, style theme.Style) {
	for _, glyph := range text {
		g.put(x, y, glyph, style)
		x++
	}
}

// column sets the dots between two heights, of which any part may be out of view.
func (g grid) column(x int, from, to float64, style theme.Style, dotted bool) {
	if x < 0 || x >= 2*g.w || dotted && x%2 == 1 {
		return
	}
	top := float64(4*g.h - 1)
	low, high := math.Round(max(min(from, to), 0)), math.Round(min(max(from, to), top))
	if min(from, to) > top+0.5 || max(from, to) < -0.5 {
		return
	}
	for y := int(min(low, top)); y <= int(max(high, 0)); y++ {
		c := &g.cells[y/4*g.w+x/2]
		if c.glyph < blank || c.glyph > blank+0xff {
			c.glyph = blank
		}
		c.glyph |= dotBits[y%4][x%2]
		c.style = style
	}
}

// segment joins two dots with a line one dot thick.
func (g grid) segment(x0, y0, x1, y1 float64, style theme.Style, dotted bool) {
	x0, x1 = math.Round(x0), math.Round(x1)
	if x0 == x1 {
		g.column(int(x0), y0, y1, style, dotted)
		return
	}
	slope := (y1 - y0) / (x1 - x0)
	spread := max(math.Abs(slope)-1, 0) / 2
	for x := max(x0, 0); x <= min(x1, float64(2*g.w)); x++ {
		y := y0 + slope*(x-x0)
		g.column(int(x), max(y-spread, min(y0, y1)), min(y+spread, max(y0, y1)), style, dotted)
	}
}

func (g grid) row(y int) string {
	var line, stretch strings.Builder
	style := theme.Text
	for _, c := range g.cells[y*g.w : (y+1)*g.w] {
		if c.glyph == 0 {
			stretch.WriteByte(' ')
			continue
		}
		if c.style != style {
			line.WriteString(style.Paint(stretch.String()))
			stretch.Reset()
			style = c.style
		}
		stretch.WriteRune(c.glyph)
	}
	line.WriteString(style.Paint(stretch.String()))
	return line.String()
}
