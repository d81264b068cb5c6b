package beamtree

import (
	"fmt"
	"math"
	"strings"

	"ddro/engine/search"
	"ddro/views/layout"
	"ddro/views/theme"
)

// savedSign marks a branch that the search would have given up without its guide.
var savedSign = theme.Ink{Style: theme.Warn, Marker: "★"}

// shares are the two parts of a prefix's score in a guided search, in nats.
type shares struct {
	model, guide float64
	saved        bool
}

// sharesOf gives those of a run of branches, and the length of its bar: its score beside the best result's.
func (t *Tree) sharesOf(run []int) (s *shares, bar float64) {
	s = &shares{}
	for _, i := range run {
		b := t.trace.Branches[i]
		s.model, s.guide, s.saved = b.Total, b.Guide, s.saved || b.Saved
	}
	if run[0] == 0 {
		return s, 1
	}
	return s, min(1, math.Exp(s.model+s.guide-t.topScore))
}

// headings stand over a row's two figures.
func (t *Tree) headings() string {
	if t.trace.Guided {
		return " model guide"
	}
	return " step total"
}

// figures are its shares if it has any, and else its probabilities.
func (r row) figures(step, total theme.Style) string {
	if r.shares == nil && r.gathered > 0 {
		return total.Paint(layout.FitRight(Probability(r.total), 10))
	}
	if r.shares == nil {
		return step.Paint(layout.FitRight(Probability(r.step), 5)) + total.Paint(layout.FitRight(Probability(r.total), 5))
	}
	return total.Paint(layout.FitRight(nats(r.shares.model), 6) + layout.FitRight(nats(r.shares.guide), 6))
}

// figure is what a drawing says of a row's score.
func (r row) figure() string {
	switch {
	case r.shares == nil:
		return Probability(r.total)
	case r.chain == 0:
		return ""
	case r.shares.saved && r.shown > 0: // a tip's remark says it
		return nats(r.shares.model) + " " + nats(r.shares.guide) + " " + savedSign.Marker
	}
	return nats(r.shares.model) + " " + nats(r.shares.guide)
}

// nats writes a share with its sign, in five cells if it is under ten thousand.
func nats(v float64) string {
	text := fmt.Sprintf("%+.1f", v)
	if math.Abs(v) < 0.05 {
		return "0.0"
	} else if len(text) > 5 {
		text = fmt.Sprintf("%+.0f", v)
	}
	return strings.Replace(text, "-", "−", 1)
}

// savedSummary counts the branches that the guide saved at some steps.
func (t *Tree) savedSummary(from, to int, full bool) []string {
	saved := 0
	for _, b := range t.trace.Branches {
		if b.Saved && b.Step >= from && b.Step <= to {
			saved++
		}
	}
	words := " saved"
	if full {
		words += " by the guide"
	}
	if saved == 0 {
		return nil
	}
	return []string{savedSign.Mark() + theme.Dim.Paint(" "+layout.Count(saved)+words)}
}

// spellCut gives a step's cut as its rows' figures are given.
func (t *Tree) spellCut(cut search.Cut) string {
	if t.trace.Guided {
		return nats(cut.Keep)
	}
	return Probability(math.Exp(cut.Keep))
}
