package chart

import (
	"math"
	"sort"

	"ddro/engine/run"
)

// fanOut is how many entries of one level of a curve's pyramid an entry of the next sums up.
const fanOut = 16

// Curve is a series made ready for drawing: smoothed, and summed up in a pyramid of extents, so that
// a frame's cost depends on the chart's width and hardly on the number of points.
type Curve struct {
	points    []run.Point
	smoothing float64
	smoothed  []float64 // nil without smoothing
	sum, mass float64   // the moving average so far is sum/mass
	pyramid   [][]extent
	gaps      int
	firstGap  int
}

// extent is the range of some values, and whether any was not a number.
type extent struct {
	low, high float64
	gap       bool
}

var nothing = extent{low: math.Inf(1), high: math.Inf(-1)}

func (e extent) empty() bool { return e.low > e.high }

func (e *extent) add(v float64) {
	if !finite(v) {
		e.gap = true
		return
	}
	if v < e.low {
		e.low = v
	}
	if v > e.high {
		e.high = v
	}
}

func (e *extent) merge(o extent) {
	e.low, e.high, e.gap = min(e.low, o.low), max(e.high, o.high), e.gap || o.gap
}

func finite(v float64) bool { return v-v == 0 }

// NewCurve returns the unsmoothed curve of points that are in order of step.
func NewCurve(points ...run.Point) *Curve {
	c := &Curve{}
	c.Update(points, 0)
	return c
}

// Update makes the curve show points, under an exponential moving average that keeps the share
// smoothing of its past. If the points only extend the earlier ones, only the new are worked on.
func (c *Curve) Update(points []run.Point, smoothing float64) {
	n := len(c.points)
	if smoothing != c.smoothing || len(points) < n || n > 0 && !same(points[n-1], c.points[n-1]) {
		*c, n = Curve{smoothing: smoothing}, 0
	}
	c.points = points
	if smoothing > 0 && c.smoothed == nil {
		c.smoothed = make([]float64, 0, len(points))
	}
	for _, p := range points[n:] {
		v := p.Value
		if !finite(v) {
			c.gaps++
			if c.gaps == 1 {
				c.firstGap = p.Step
			}
		} else if smoothing > 0 {
			c.sum, c.mass = smoothing*c.sum+v, smoothing*c.mass+1
			v = c.sum / c.mass
		}
		if smoothing > 0 {
			c.smoothed = append(c.smoothed, v)
		}
	}
	c.summarise()
}

func same(a, b run.Point) bool {
	return a.Step == b.Step && math.Float64bits(a.Value) == math.Float64bits(b.Value)
}

// summarise adds an entry to the pyramid for each block that has become whole.
func (c *Curve) summarise() {
	for level, below := 0, len(c.points); below >= fanOut; level, below = level+1, below/fanOut {
		if level == len(c.pyramid) {
			c.pyramid = append(c.pyramid, nil)
		}
		for i := len(c.pyramid[level]); i < below/fanOut; i++ {
			e := nothing
			c.gather(&e, level-1, i*fanOut, (i+1)*fanOut)
			c.pyramid[level] = append(c.pyramid[level], e)
		}
	}
}

// gather widens e by some entries of a level; level −1 is the values themselves.
func (c *Curve) gather(e *extent, level, from, to int) {
	for i := from; i < to; i++ {
		if level < 0 {
			e.add(c.value(i))
		} else {
			e.merge(c.pyramid[level][i])
		}
	}
}

// extent returns the range of the values at indexes from up to to.
func (c *Curve) extent(from, to int) extent {
	e := nothing
	for level := -1; ; level++ {
		first, last := (from+fanOut-1)/fanOut, to/fanOut
		if first >= last {
			c.gather(&e, level, from, to)
			return e
		}
		c.gather(&e, level, from, first*fanOut)
		c.gather(&e, level, last*fanOut, to)
		from, to = first, last
	}
}

func (c *Curve) value(i int) float64 {
	if c.smoothed != nil {
		return c.smoothed[i]
	}
	return c.points[i].Value
}

// search returns the index of the first point at or after a step.
func (c *Curve) search(step int) int {
	return sort.Search(len(c.points), func(i int) bool { return c.points[i].Step >= step })
}

// At returns the point, as it is drawn, that is nearest to a step.
func (c *Curve) At(step int) (run.Point, bool) {
	if len(c.points) == 0 {
		return run.Point{}, false
	}
	i := min(c.search(step), len(c.points)-1)
	if i > 0 && step-c.points[i-1].Step < c.points[i].Step-step {
		i--
	}
	return run.Point{Step: c.points[i].Step, Value: c.value(i)}, true
}

// Gaps returns how many values are NaN or infinite, and the step of the first.
func (c *Curve) Gaps() (count, firstStep int) { return c.gaps, c.firstGap }

// bucket is the points that fall in one column of a drawing.
type bucket struct {
	extent
	x           float64 // in columns
	first, last float64
}

// buckets cuts the curve at whole columns, keeping every spike and gap. The point on either side
// of the range comes too, so that the line runs to the edge.
func (c *Curve) buckets(x scale, visit func(bucket)) {
	from := max(c.search(int(x.low))-1, 0)
	to := min(c.search(int(x.high)+1)+1, len(c.points))
	for i := from; i < to; {
		at := x.place(float64(c.points[i].Step))
		next := i + 1
		if beyond := int(math.Ceil(x.value(math.Round(at) + 0.5))); next < to && c.points[next].Step < beyond {
			next = min(c.search(min(beyond, int(x.high)+1)), to)
			next = max(next, i+1)
		}
		visit(bucket{c.extent(i, next), at, c.value(i), c.value(next - 1)})
		i = next
	}
}
