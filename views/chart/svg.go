package chart

import (
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"strings"

	"ddro/internal/table"
	"ddro/views/layout"
	"ddro/views/theme"
)

// The plot's place on the page, in pixels. The legend is to its right.
const (
	plotLeft, plotTop     = 64, 48
	plotWidth, plotHeight = 560, 300
	legendLeft            = plotLeft + plotWidth + 20
	svgRows               = 21
)

type page struct {
	strings.Builder
	x, y scale
}

func (p *page) printf(format string, a ...any) { fmt.Fprintf(p, format+"\n", a...) }

func (p *page) text(x, y float64, attributes, text string) {
	p.printf(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, html.EscapeString(table.Plain(text)))
}

func (p *page) across(step int) float64 { return plotLeft + p.x.place(float64(step)) }

func (p *page) down(v float64) float64 {
	return plotTop + plotHeight*(1-max(min((p.y.place(v)+0.5)/svgRows, 100), -100))
}

// WriteSVG writes the chart for white paper, with a legend and without the cursor.
func (c Chart) WriteSVG(w io.Writer) error {
	e := c.extent()
	if e.empty() {
		return errors.New("the chart has nothing in it yet")
	}
	c.Cursor = nil
	p := page{x: c.horizontal(plotWidth + 1)}
	var marks []mark
	p.y, marks = upright(e, svgRows, c.Log)

	longest := 0
	for _, l := range c.legend() {
		longest = max(longest, layout.Width(l.Label))
	}
	width, height := legendLeft+52+7*longest, max(plotTop+plotHeight+52, plotTop+20*len(c.legend()))
	p.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12">`, width, height)
	p.printf(`<rect width="100%%" height="100%%" fill="white"/>`)
	p.printf(`<clipPath id="plot"><rect x="%d" y="%d" width="%d" height="%d"/></clipPath>`, plotLeft, plotTop, plotWidth, plotHeight)
	p.text(plotLeft, 28, `font-size="15" font-weight="bold"`, c.Title)
	p.text(plotLeft+plotWidth/2, plotTop+plotHeight+40, `text-anchor="middle"`, c.XTitle)
	for _, m := range marks {
		p.printf(`<path d="M%d %.1fh%d" stroke="#e4e4e4"/>`, plotLeft, p.down(m.value), plotWidth)
		p.text(plotLeft-8, p.down(m.value)+4, `text-anchor="end"`, m.label)
	}
	for _, t := range c.ticks(8) {
		p.printf(`<path d="M%.1f %dv5" stroke="#888"/>`, p.across(t.At), plotTop+plotHeight)
		p.text(p.across(t.At), plotTop+plotHeight+19, `text-anchor="middle"`, t.Label)
	}
	p.printf(`<path d="M%d %dv%dh%d" fill="none" stroke="#888"/>`, plotLeft, plotTop, plotHeight, plotWidth)

	for _, l := range c.Levels {
		if finite(l.Value) {
			p.printf(`<path d="M%d %.1fh%d" %s/>`, plotLeft, p.down(l.Value), plotWidth, stroke(l.Ink, true))
		}
	}
	for _, l := range c.Lines {
		p.printf(`<path clip-path="url(#plot)" d="%s" %s/>`, p.path(l.Curve), stroke(l.Ink, l.Dotted))
	}
	for _, d := range c.markers(plotWidth / 12) {
		p.marker(p.across(d.At), p.down(d.Value), d.Ink)
	}
	for i, l := range c.legend() {
		y := float64(plotTop + 8 + 20*i)
		p.printf(`<path d="M%d %.1fh28" %s/>`, legendLeft, y, stroke(l.Ink, l.Dotted))
		p.marker(legendLeft+14, y, l.Ink)
		p.text(legendLeft+36, y+4, "", l.Label)
	}
	p.printf("</svg>")
	_, err := io.WriteString(w, p.String())
	return err
}

func (c Chart) legend() []Line {
	legend := append([]Line(nil), c.Lines...)
	for _, l := range c.Levels {
		legend = append(legend, Line{Label: l.Label, Ink: theme.Ink{Style: l.Ink.Style}, Dotted: true})
	}
	return legend
}

func (p *page) marker(x, y float64, ink theme.Ink) {
	if ink.Marker != "" {
		p.text(x, y+4, `text-anchor="middle" fill="`+ink.Hex()+`"`, ink.Marker)
	}
}

func stroke(ink theme.Ink, dotted bool) string {
	s := `fill="none" stroke-width="1.6" stroke-linejoin="round" stroke="` + ink.Hex() + `"`
	if dotted {
		s += ` stroke-dasharray="5 4"`
	}
	return s
}

func (p *page) path(c *Curve) string {
	var d strings.Builder
	pen := "M"
	c.buckets(p.x, func(b bucket) {
		before := math.NaN()
		for _, v := range [4]float64{b.first, b.low, b.high, b.last} {
			if finite(v) && v != before {
				fmt.Fprintf(&d, "%s%.1f %.1f", pen, plotLeft+b.x, p.down(v))
				pen, before = "L", v
			}
		}
		if b.gap {
			pen = "M"
		}
	})
	return d.String()
}
