package eval

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mathext"
)

// Comparison is the paired test of one system against a baseline on one metric.
// All its numbers are finite.
type Comparison struct {
	System   string `json:"system"`
	Baseline string `json:"baseline"`
	Metric   string `json:"metric"`
	// Delta is the mean of system − baseline over the queries that both have.
	Delta float64 `json:"delta"`
	// Low and High bound Delta's 95% confidence interval, which is not corrected.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// P is that of a two-sided paired t-test, and PHolm is P after Holm's
	// correction for all the systems compared in one call.
	P     float64 `json:"p"`
	PHolm float64 `json:"p_holm"`
	// Wins, Ties and Losses count queries, and add up to the number paired.
	Wins   int `json:"wins"`
	Ties   int `json:"ties"`
	Losses int `json:"losses"`
}

const (
	alpha    = 0.05
	rounding = 1e-12 // A smaller difference is an artefact of arithmetic.
)

// Compare tests each of others against the baseline, pairing their PerQuery
// values by query id, and returns one comparison for each, in order.
//
// With fewer than two pairs P is 1 and the interval is all that is possible,
// −1 to 1. Where every query differs by the same amount t is undefined, and P
// is that of the sign test.
func Compare(baseline System, others []System, metric string) []Comparison {
	if m, err := parseMetric(metric); err == nil {
		metric = m.String()
	}
	queries := slices.Sorted(maps.Keys(baseline.PerQuery))
	comparisons := make([]Comparison, len(others))
	for i, other := range others {
		c := Comparison{System: other.Name, Baseline: baseline.Name, Metric: metric}
		var differences []float64
		for _, query := range queries {
			before, inBaseline := baseline.PerQuery[query][metric]
			after, inOther := other.PerQuery[query][metric]
			difference := after - before
			switch {
			case !inBaseline || !inOther || math.IsNaN(difference) || math.IsInf(difference, 0):
				continue
			case difference > rounding:
				c.Wins++
			case difference < -rounding:
				c.Losses++
			default:
				c.Ties++
				difference = 0
			}
			differences = append(differences, difference)
		}
		c.test(differences)
		comparisons[i] = c
	}
	holm(comparisons)
	return comparisons
}

// CompareAll tests the other systems against each baseline, which is an index into systems. Two
// baselines are compared once, and Holm's correction is over all the tests.
func CompareAll(systems []System, baselines []int, metric string) (comparisons []Comparison) {
	done := map[int]bool{}
	for _, baseline := range baselines {
		if done[baseline] {
			continue
		}
		done[baseline] = true
		var others []System
		for i, system := range systems {
			if !done[i] {
				others = append(others, system)
			}
		}
		comparisons = append(comparisons, Compare(systems[baseline], others, metric)...)
	}
	holm(comparisons)
	return comparisons
}

// test is Student's t-test of the mean difference against 0.
func (c *Comparison) test(differences []float64) {
	n := float64(len(differences))
	sum := 0.0
	for _, difference := range differences {
		sum += difference
	}
	if math.Abs(sum) > rounding {
		c.Delta = sum / n
	}
	if n < 2 {
		c.Low, c.High, c.P = -1, 1, 1
		return
	}
	squares := 0.0
	for _, difference := range differences {
		squares += (difference - c.Delta) * (difference - c.Delta)
	}
	freedom := n - 1
	deviation := math.Sqrt(squares / freedom)
	if deviation < rounding {
		c.Low, c.High = c.Delta, c.Delta
		c.P = min(1, math.Ldexp(2, -(c.Wins+c.Losses)))
		return
	}
	// With ν degrees of freedom, P(|T| > t) = I(ν / (ν + t²); ν/2, ½).
	standardError := deviation / math.Sqrt(n)
	t := c.Delta / standardError
	c.P = mathext.RegIncBeta(freedom/2, 0.5, freedom/(freedom+t*t))
	critical := math.Sqrt(freedom/mathext.InvRegIncBeta(freedom/2, 0.5, alpha) - freedom)
	c.Low, c.High = c.Delta-critical*standardError, c.Delta+critical*standardError
}

// holm multiplies the smallest of m p-values by m, the next by m − 1, and so
// on, never letting one fall below the one before.
func holm(comparisons []Comparison) {
	order := make([]*Comparison, len(comparisons))
	for i := range comparisons {
		order[i] = &comparisons[i]
	}
	slices.SortFunc(order, func(a, b *Comparison) int { return cmp.Compare(a.P, b.P) })
	floor := 0.0
	for i, c := range order {
		floor = max(floor, min(1, c.P*float64(len(order)-i)))
		c.PHolm = floor
	}
}

// Verdict says in a sentence what the comparison shows. One system beats, or is
// worse than, another only if PHolm is under 0.05.
func (c Comparison) Verdict() string {
	switch c.pairs() {
	case 0:
		return fmt.Sprintf("%s cannot be compared with %s: no query has %s for both", c.System, c.Baseline, c.Metric)
	case c.Ties:
		return fmt.Sprintf("%s does not beat %s: %s is the same on every query", c.System, c.Baseline, c.Metric)
	case 1:
		return fmt.Sprintf("%s cannot be tested against %s on one query: %s %s", c.System, c.Baseline, c.Metric, signed(c.Delta))
	}
	relation := "does not beat"
	switch {
	case c.PHolm < alpha && c.Delta > 0:
		relation = "beats"
	case c.PHolm < alpha && c.Delta < 0:
		relation = "is worse than"
	case c.Delta > 0:
		relation = "does not clearly beat"
	}
	p := "= " + pValue(c.PHolm)
	if bound, ok := strings.CutPrefix(pValue(c.PHolm), "<"); ok {
		p = "< " + bound
	}
	if pValue(c.PHolm) != pValue(c.P) {
		p += " after Holm's correction"
	}
	return fmt.Sprintf("%s %s %s: %s %s, p %s", c.System, relation, c.Baseline, c.Metric, signed(c.Delta), p)
}

// Cells gives Δ, the 95% interval, W/T/L and the corrected p, as tables show them.
func (c Comparison) Cells() (delta, interval, tally, p string) {
	if c.pairs() == 0 {
		return "", "", "", ""
	}
	return signed(c.Delta), "[" + signed(c.Low) + ", " + signed(c.High) + "]", fmt.Sprintf("%d/%d/%d", c.Wins, c.Ties, c.Losses), pValue(c.PHolm)
}

func (c Comparison) pairs() int { return c.Wins + c.Ties + c.Losses }

func signed(x float64) string {
	if x == 0 {
		return "0.000"
	}
	return strings.Replace(fmt.Sprintf("%+.3f", x), "-", "−", 1)
}

func pValue(p float64) string {
	switch {
	case p < 0.001:
		return "<0.001"
	case p < alpha:
		return fmt.Sprintf("%.3f", min(p, 0.049)) // Rounding must not carry it across the threshold.
	case p < 0.1:
		return fmt.Sprintf("%.3f", p)
	}
	return fmt.Sprintf("%.2f", p)
}
