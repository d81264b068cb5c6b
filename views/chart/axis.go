package chart

import (
	"math"
	"strconv"
	"strings"

	"ddro/views/layout"
)

// scale maps low..high onto 0..length. A log scale holds its bounds as powers of ten.
type scale struct {
	low, high, length float64
	log               bool
}

func (s scale) place(v float64) float64 {
	if s.log {
		v = math.Log10(max(v, math.SmallestNonzeroFloat64))
	}
	return (v - s.low) / (s.high - s.low) * s.length
}

func (s scale) value(place float64) float64 {
	v := s.low + place/s.length*(s.high-s.low)
	if s.log {
		return math.Pow(10, v)
	}
	return v
}

// mark is a labelled value on the upright axis.
type mark struct {
	value float64
	label string
}

// overhang is how far, in rows, the outermost dots lie beyond the middle of their row.
const overhang = 0.375

// upright returns a scale onto the middles of rows 0 to rows−1, counted from the bottom, and its marks.
func upright(e extent, rows int, log bool) (scale, []mark) {
	if size := max(math.Abs(e.low), math.Abs(e.high)); e.high-e.low <= size*1e-6 || e.high-e.low < 1e-100 {
		pad := size / 10
		if pad < 1e-100 {
			pad, log = 1, false
		}
		e.low, e.high = e.low-pad, e.high+pad
	}
	if log && e.low > 0 {
		return logarithmic(e, rows)
	}
	return linear(e, rows)
}

// linear finds the tightest scale on which round values fall exactly on evenly spaced rows.
func linear(e extent, rows int) (scale, []mark) {
	top := float64(rows - 1)
	best := scale{low: e.low, high: e.high, length: top}
	marks := []mark{{e.low, layout.Figure(e.low)}, {e.high, layout.Figure(e.high)}}
	tightest := math.Inf(1)
	decade := math.Pow(10, math.Floor(math.Log10((e.high-e.low)/float64(rows))))
	for _, step := range []float64{1, 2, 5, 10, 20, 50, 100} {
		step *= decade
		for apart := max(min(2, rows-2), rows/8, 1); apart <= max(5, rows/4); apart++ {
			unit := step / float64(apart)
			bottom := math.Floor(e.low/unit + overhang)
			spare := bottom + top + overhang - e.high/unit
			if unit >= tightest || spare < 0 {
				continue
			}
			if lower := bottom - math.Floor(spare/2); lower >= 0 || e.low < 0 {
				bottom = lower
			}
			first, last := math.Ceil(bottom/float64(apart)), math.Floor((bottom+top)/float64(apart))
			if last <= first {
				continue
			}
			tightest, best, marks = unit, scale{low: bottom * unit, high: (bottom + top) * unit, length: top}, marks[:0]
			for i := first; i <= last; i++ {
				marks = append(marks, mark{i * step, round(i*step, step)})
			}
		}
	}
	return best, marks
}

// logarithmic marks the powers of ten, then twos and fives, that have room.
func logarithmic(e extent, rows int) (scale, []mark) {
	s := scale{low: math.Log10(e.low), high: math.Log10(e.high), length: float64(rows - 1), log: true}
	var marks []mark
	crowded := map[int]bool{}
	for _, digit := range []float64{1, 5, 2} {
		for power := math.Floor(s.low); power <= s.high+1; power++ {
			v := digit * math.Pow(10, power)
			if row := int(math.Round(s.place(v))); row >= 0 && row < rows && !crowded[row] {
				crowded[row-1], crowded[row], crowded[row+1] = true, true, true
				marks = append(marks, mark{v, round(v, v)})
			}
		}
	}
	if len(marks) < 2 {
		marks = []mark{{e.low, layout.Figure(e.low)}, {e.high, layout.Figure(e.high)}}
	}
	return s, marks
}

// round writes a multiple of step with just the digits that step needs.
func round(v, step float64) string {
	decimals := -int(math.Floor(math.Log10(step) + 1e-9))
	var s string
	switch size := math.Abs(v); {
	case v == 0:
		return "0"
	case size < 0.01 && decimals > 3 || step >= 1e9:
		digits := max(int(math.Floor(math.Log10(size)+1e-9))+decimals, 0)
		s = strings.NewReplacer(".0e-0", "e-", "e-0", "e-", "e+0", "e", "e+", "e").Replace(strconv.FormatFloat(size, 'e', digits, 64))
	case step >= 1e5:
		s = strconv.FormatFloat(math.Round(size/1e5)/10, 'f', -1, 64) + "M"
	case step >= 1e3:
		s = strconv.FormatFloat(size/1e3, 'f', 0, 64) + "k"
	default:
		s = strings.TrimPrefix(strconv.FormatFloat(size, 'f', max(decimals, 0), 64), "0")
	}
	if v < 0 {
		return "−" + s
	}
	return s
}

// ticks returns the chart's own ticks, or about as many round steps as asked.
func (c Chart) ticks(count int) []Tick {
	if c.Ticks != nil {
		return c.Ticks
	}
	least := float64(c.To-c.From) / float64(max(count, 1))
	step := 1
	for i := 0; float64(step) < least; i++ {
		step = step * [3]int{4, 5, 4}[i%3] / 2
	}
	var ticks []Tick
	for at := (c.From + step - 1) / step * step; at <= c.To; at += step {
		ticks = append(ticks, Tick{at, round(float64(at), float64(step))})
	}
	return ticks
}
