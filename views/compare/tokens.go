package compare

import (
	"fmt"
	"math"
	"slices"

	"ddro/engine/run"
	"ddro/engine/search"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/beamtree"
	"ddro/views/explanation"
	"ddro/views/layout"
	"ddro/views/systems"
	"ddro/views/theme"
)

// scoreTokens asks for a document's tokens under each side that is a model, and under the run that it started from.
func (p *Pane) scoreTokens(query string, doc int) views.Intent {
	in := ScoreTokens{Query: query, Doc: doc}
	add := func(c systems.Checkpoint) {
		if c.Saved && systems.Generative(p.world, c.System) && !slices.Contains(in.Systems, c) {
			in.Systems = append(in.Systems, c)
		}
	}
	for _, c := range p.unguidedPair() {
		add(c)
		if parent, ok := p.parent(c.System); ok {
			add(systems.Current(p.world, parent.Label))
		}
	}
	return p.tokenJob.start(in)
}

// scorers names the two models whose tokens are compared: the pair, or the one that is a model and its reference.
func (p *Pane) scorers() (before, after string, ok bool) {
	pair := p.unguidedPair()
	before, after = pair[baseline].System, pair[system].System
	if p.tokenScores.Tokens[after] == nil {
		before, after = after, before
	}
	if parent, ok := p.parent(after); ok && (before == after || p.tokenScores.Tokens[before] == nil) {
		before = parent.Label
	}
	return before, after, before != after && p.tokenScores.Tokens[before] != nil && p.tokenScores.Tokens[after] != nil
}

func (p *Pane) tokensBox() layout.Node {
	box := layout.Box{ID: tokensBox, Title: "Tokens", Draw: p.drawTokens}
	if _, _, ok := p.scorers(); ok {
		box.Title = "Tokens of " + p.query.Collection.Name(p.tokenScores.Doc)
	}
	return layout.Leaf(box)
}

func total(tokens []search.Token) float64 { return tokens[len(tokens)-1].Total }

func (p *Pane) drawTokens(w, h int) []string {
	before, after, ok := p.scorers()
	switch {
	case p.tokenJob.err != nil:
		return layout.Failed(w, h, p.tokenJob.err, "`r` and `b` pick other systems.")
	case !ok && (p.tokenJob.busy || p.sides[baseline].Busy() || p.sides[system].Busy()):
		return nil
	case !ok:
		return layout.Empty(w, h, "It takes two models to compare tokens.", "`r` and `b` pick the systems.")
	}
	a, b := p.tokenScores.Tokens[before], p.tokenScores.Tokens[after]
	title := func(name string) string { return p.world.Ink(name).Paint(layout.Cut(table.Plain(name), 8)) }
	t := layout.NewTable(w, layout.Column{Width: 12, Flex: true}, layout.Column{Title: title(before), Width: 4, Right: true},
		layout.Column{Title: title(after), Width: 4, Right: true}, layout.Column{Title: "Δ log p", Right: true}, layout.Column{Width: min(w/8, 12)*2 + 1, Spare: 1})
	var spans []explanation.Span
	if sameDocid(a, b) {
		spans = explanation.Spans(-1, a, b)
	}
	most := max(math.Abs(total(b)-total(a)), 0.5)
	for _, span := range spans {
		most = max(most, math.Abs(span.LogProb(b)-span.LogProb(a)))
	}
	row := func(label string, from, to float64) string {
		return t.Row(label, beamtree.Probability(math.Exp(from)), beamtree.Probability(math.Exp(to)), nats(to-from), swing((to-from)/most, t.Width(4)/2))
	}
	var lines []string
	for _, span := range spans {
		first, rest := span.Text(b)
		lines = append(lines, row(first+theme.Dim.Paint(rest), span.LogProb(a), span.LogProb(b)))
	}
	if spans == nil {
		lines = []string{theme.Dim.Paint("They spell it differently, so only the totals compare.")}
	}
	foot := append([]string{row(theme.Bold.Paint("whole docid"), total(a), total(b))}, p.rewards()...)
	header := t.Row("", title(before), title(after), theme.Dim.Paint("Δ log p"))
	return slices.Concat([]string{header}, p.tokens.Lines(lines, max(h-1-len(foot), 1)), foot)
}

func sameDocid(a, b []search.Token) bool {
	return slices.EqualFunc(a, b, func(x, y search.Token) bool { return x.Text == y.Text })
}

// rewards gives each DDRO side's implicit reward for the document: β·(log π − log π_ref).
func (p *Pane) rewards() []string {
	var lines []string
	pair := p.unguidedPair()
	for _, c := range slices.Compact(pair[:]) {
		r, _ := p.world.Find(c.System)
		reference, ok := p.parent(c.System)
		if !ok || r.Run.Kind != run.DDRO || p.tokenScores.Tokens[c.System] == nil || p.tokenScores.Tokens[reference.Label] == nil {
			continue
		}
		beta, change := r.Run.Settings.DDRO.Beta, total(p.tokenScores.Tokens[c.System])-total(p.tokenScores.Tokens[reference.Label])
		lines = append(lines, theme.Bold.Paint("implicit reward ")+nats(beta*change)+
			theme.Dim.Paint(fmt.Sprintf(" = β %g × %s, ", beta, layout.Nats(change)))+r.Ink.Paint(table.Plain(r.Label))+
			theme.Dim.Paint(" over ")+reference.Ink.Paint(table.Plain(reference.Label)))
	}
	return lines
}

// nats paints a change in log-probability.
func nats(v float64) string {
	switch {
	case v >= 0.005:
		return theme.Good.Paint("+" + layout.Nats(v))
	case v <= -0.005:
		return theme.Bad.Paint(layout.Nats(v))
	}
	return theme.Dim.Paint("0.00")
}

// swing draws a fraction between −1 and 1 about an axis, with w cells to either side.
func swing(fraction float64, w int) string {
	axis := theme.Faint.Paint("│")
	if math.Abs(fraction) < 0.01 || math.IsNaN(fraction) {
		return layout.Spaces(w) + axis
	}
	if fraction > 0 {
		return layout.Spaces(w) + axis + theme.Good.Paint(layout.Bar(fraction, w))
	}
	halves := max(int(math.Round(-fraction*float64(2*w))), 1)
	return layout.FitRight(theme.Bad.Paint([]string{"", "▐"}[halves%2]+layout.Bar(1, halves/2)), w) + axis
}
