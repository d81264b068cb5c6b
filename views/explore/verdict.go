package explore

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ddro/engine/config"
	"ddro/engine/diagnosis"
	"ddro/engine/search"
	"ddro/internal/table"
	"ddro/views/explanation"
	"ddro/views/layout"
	"ddro/views/ranking"
	"ddro/views/theme"
)

func (p *Pane) whyBox() layout.Node {
	box := layout.Box{ID: whyBox, Title: "Why missed?", Draw: p.drawWhy}
	if in, _ := p.subject(); p.why.ready() && (in == p.why.shown || p.pending()) {
		box.Title = "Why missed? " + p.query.Collection.Name(p.why.shown.Doc)
		if p.why.explanation.Verdict == search.Found {
			box.Title = "Why not first? " + p.query.Collection.Name(p.why.shown.Doc)
		}
		if p.why.explanation.Rank == 1 {
			box.Title = "Found: " + p.query.Collection.Name(p.why.shown.Doc)
		}
		box.Right = explanation.Cause(p.why.explanation.Verdict)
	}
	return layout.Leaf(box)
}

// pending reports whether a new verdict is on its way, for which the old one stands in.
func (p *Pane) pending() bool { return p.why.busy || p.lookup.Busy() }

var gap = []string{""}

func (p *Pane) drawWhy(w, h int) []string {
	y := &p.why
	switch in, ok := p.subject(); {
	case !ok && !p.pending():
		return layout.Empty(w, h, "There is no search to explain.", "`r` picks a run; `esc` closes this.")
	case y.late || p.pending() && !y.ready():
		return ranking.Working(w, h, "Searching exactly", y.progress)
	case in != y.shown && !p.pending():
		return layout.Empty(w, h, p.query.Collection.Name(in.Doc)+" has not been explained.", "`w` does that.")
	case y.err != nil:
		return layout.Failed(w, h, y.err, "`esc` closes this; `w` then tries again.")
	}
	e := y.explanation
	if w < 110 {
		parts := [][]string{verdict(e, w), queryLines(e, w), tokenLines(e.Explanation, w)}
		lines := slices.Concat(parts...)
		if len(lines)+2 <= h {
			lines = slices.Concat(parts[0], gap, parts[1], gap, parts[2])
		}
		return y.scroll.Marked(lines, w, h)
	}
	left, right := slices.Concat(verdict(e, w/2-2), gap, queryLines(e, w/2-2)), tokenLines(e.Explanation, min(w-w/2-2, 90))
	lines := make([]string, max(len(left), len(right)))
	copy(lines, left)
	for i, line := range right {
		lines[i] = layout.Fit(lines[i], w/2+2) + line
	}
	return y.scroll.Marked(lines, w, h)
}

// verdict is the sentence, the ranks that bear it out, and what training had to go on.
func verdict(e diagnosis.Explanation, w int) []string {
	var lines []string
	for _, line := range layout.Wrap(table.Plain(e.Sentence), w) {
		lines = append(lines, theme.Bold.Paint(line))
	}
	var ranks []string
	for _, r := range evidence(e) {
		style := theme.Bad
		if r.rank > 0 && r.rank <= e.K {
			style = theme.Good
		}
		ranks = append(ranks, theme.Dim.Paint(r.search+" ")+style.Strong(r.place))
	}
	lines = append(lines, flow(ranks, w)...)
	return append(lines, layout.Advice(advice(e.Explanation), w)...)
}

type placing struct {
	search, place string
	rank          int
}

// evidence lists the searches that were run, and where each put the document.
func evidence(e diagnosis.Explanation) []placing {
	ranked := func(how string, rank int, absent string) placing {
		if rank == 0 {
			return placing{how, absent, 0}
		}
		return placing{how, "#" + strconv.Itoa(rank), rank}
	}
	var placings []placing
	if e.Beams != config.Exact {
		placings = append(placings, ranked(ranking.DescribeSearch(search.Options{Beams: e.Beams}), e.Rank, "✗ lost"))
	}
	if e.KeptAt > 0 {
		placings = append(placings, ranked(ranking.DescribeSearch(search.Options{Beams: e.KeptAt}), e.KeptRank, ""))
	}
	placings = append(placings, ranked("exact search", e.ExactRank, fmt.Sprintf("below #%d", max(e.K, search.ExactDepth))))
	if e.UnpenalisedRank > 0 {
		placings = append(placings, ranked("no length penalty", e.UnpenalisedRank, ""))
	}
	return append(placings, ranked("BM25", e.BM25Rank, "✗ misses it"))
}

func advice(e search.Explanation) string {
	text := fmt.Sprintf("It had %s training queries.", layout.Count(e.TrainingQueries))
	switch e.TrainingQueries {
	case 0:
		text = "It had no training queries."
	case 1:
		text = "It had 1 training query."
	}
	if n := len(e.SharedWith); n > 0 {
		text += " It shares its docid with " + strings.ReplaceAll(table.Plain(strings.Join(e.SharedWith[:min(n, 3)], ", ")), "`", "'")
		if n > 3 {
			text += " and " + layout.Count(n-3) + " more"
		}
		text += "."
	}
	if e.Rescue != nil {
		text += " `u` turns the guide on."
	}
	switch e.Verdict {
	case search.LostToBeam:
		text += " `b` tries " + ranking.DescribeSearch(search.Options{Beams: e.KeptAt}) + "."
	case search.Outranked, search.BelowCut:
		text += " `d` shows what it was trained on."
	case search.LengthPenalty:
		text += " Try search.length_penalty = 0."
	case search.SharedDocid:
		text += " Try docid.unique = true."
	case search.Found:
	}
	return text
}

// flow sets pieces side by side on as few lines as hold them.
func flow(pieces []string, w int) []string {
	var lines []string
	for _, piece := range pieces {
		if last := len(lines) - 1; last >= 0 && layout.Width(lines[last])+3+layout.Width(piece) <= w {
			lines[last] += theme.Faint.Paint(" · ") + piece
		} else {
			lines = append(lines, piece)
		}
	}
	return lines
}
