package chart

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"ddro/engine/run"
	"ddro/views/screentest"
	"ddro/views/theme"
)

func pointsOf(values []float64) []run.Point {
	points := make([]run.Point, len(values))
	for i, v := range values {
		points[i] = run.Point{Step: i, Value: v}
	}
	return points
}

func chartOf(values ...float64) Chart {
	return Chart{To: len(values) - 1, Lines: []Line{{Ink: theme.Nth(0), Curve: NewCurve(pointsOf(values)...)}}}
}

func TestThePyramidAgreesWithAScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-9, 9), 300, 600).Draw(t, "values")
		var c Curve
		c.Update(pointsOf(values)[:rapid.IntRange(0, len(values)).Draw(t, "first")], 0)
		c.Update(pointsOf(values), 0)
		from := rapid.IntRange(0, len(values)-1).Draw(t, "from")
		to := rapid.IntRange(from+1, len(values)).Draw(t, "to")
		if e := c.extent(from, to); e.low != slices.Min(values[from:to]) || e.high != slices.Max(values[from:to]) {
			t.Fatalf("the extent is %+v", e)
		}
	})
}

func TestSmoothingIsAnUnbiasedMovingAverageThatSkipsGaps(t *testing.T) {
	var c Curve
	c.Update(pointsOf([]float64{4, math.NaN(), 1}), 0.5)
	first, _ := c.At(0)
	last, _ := c.At(2)
	// (0.5·4 + 1) / (0.5 + 1)
	if count, step := c.Gaps(); first.Value != 4 || last.Value != 2 || count != 1 || step != 1 {
		t.Errorf("it gives %v and %v, with %d gaps from step %d", first, last, count, step)
	}
}

func TestOneSpikeAndOneGapShowAmongManyPoints(t *testing.T) {
	values := make([]float64, 200_000)
	values[50_001], values[150_001] = 100, math.NaN()
	lines := chartOf(values...).Draw(60, 12)
	isDot := func(r rune) bool { return r > blank && r <= blank+0xff }
	if !strings.ContainsFunc(lines[0], isDot) || strings.Count(lines[11], "!") != 1 {
		t.Errorf("the chart is\n%s", ansi.Strip(strings.Join(lines, "\n")))
	}
}

func TestAnyValuesFillAnySizeExactly(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		c := chartOf(rapid.SliceOfN(rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1)})), 1, 40).Draw(r, "values")...)
		c.Log, c.Cursor = rapid.Bool().Draw(r, "log"), rapid.Ptr(rapid.IntRange(-5, 50), true).Draw(r, "cursor")
		w, h := rapid.IntRange(0, 200).Draw(r, "w"), rapid.IntRange(0, 60).Draw(r, "h")
		if lines := c.Draw(w, h); lines != nil {
			screentest.Exact(t, lines, w, h)
		}
	})
}

func TestSVGIsWellFormedAndKeepsTextAsText(t *testing.T) {
	c := chartOf(1, 3, math.NaN(), 2, 5)
	c.Title = `<script>"a" & b`
	var svg strings.Builder
	if err := c.WriteSVG(&svg); err != nil {
		t.Fatal(err)
	}
	var page struct {
		Texts []string `xml:"text"`
		Paths []struct {
			Clip string `xml:"clip-path,attr"`
			D    string `xml:"d,attr"`
		} `xml:"path"`
	}
	if err := xml.Unmarshal([]byte(svg.String()), &page); err != nil {
		t.Fatal(err)
	}
	strokes := 0
	for _, path := range page.Paths {
		if path.Clip != "" {
			strokes += strings.Count(path.D, "M")
		}
	}
	if page.Texts[0] != c.Title || strokes != 2 {
		t.Errorf("the title is %q, and the curve has %d pieces", page.Texts[0], strokes)
	}
}
