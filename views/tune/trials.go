package tune

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ddro/engine/run"
	"ddro/internal/sweep"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

func (p *Pane) trialsBox() layout.Box {
	return layout.Box{ID: trialsBox, Title: "Trials", Right: "from sft · on dev · exploratory", Draw: p.drawTrials}
}

func (p *Pane) drawTrials(w, h int) []string {
	switch {
	case len(p.arms) == 0 && p.world.Working:
		return layout.Loading(w, h, "Starting the trainer", 0, 0, "")
	case len(p.arms) == 0 && slices.ContainsFunc(p.world.Runs, func(r views.Run) bool { return r.Run.Updates != "" }):
		return layout.Empty(w, h, "A trial cannot start from an updated run.", "`r` trains SFT afresh, and then a trial for each β.")
	case len(p.arms) == 0:
		return layout.Empty(w, h, "There is no SFT run to start from yet.", "`r` trains it, and then a trial for each β.")
	}
	names, scores := 8, 6
	seeded := slices.ContainsFunc(p.arms, func(a arm) bool { return a.outcome().Seeds > 1 })
	if seeded {
		scores = 12
	}
	steps := 0
	for _, a := range p.arms {
		names = max(names, layout.Width(p.label(a)))
		steps = max(steps, layout.Width(p.figures(a)[1]))
	}
	head := layout.NewTable(names+2+scores+2, layout.Column{Title: "run", Width: 8, Flex: true}, layout.Column{Title: sweep.Metric, Width: scores + 2})
	if names > w/3 {
		head = layout.NewTable(w/3+2+scores+2, layout.Column{Title: "run", Flex: true}, layout.Column{Title: sweep.Metric, Width: scores + 2})
	}
	room := w - 2 - layout.Width(head.Header()) - 1
	columns := []layout.Column{
		{Title: "Δ sft", Width: 5, Right: true},
		{Title: "at step", Width: steps, Right: true, Spare: 1},
		{Title: "last", Width: 5, Right: true, Spare: 1},
		{Title: "KL", Width: 5, Right: true, Spare: 3},
		{Title: "W/T/L", Width: 11, Right: true, Spare: 4},
		{Title: "p", Width: 4, Right: true, Spare: 2},
		{Width: 18, Flex: true, Spare: 5},
	}
	tail := layout.NewTable(room, columns...)
	rows := p.list.Lines(w, h-1, len(p.arms), p.Focused == trialsBox, func(i int) string {
		a := p.arms[i]
		figures := p.figures(a)
		line := head.Row(p.label(a), a.score(a.id == p.winner, seeded)) + " "
		switch {
		case tail.Width(len(columns)-1) > 0:
			return line + tail.Row(append(figures, a.progress(tail.Width(len(columns)-1)))...)
		case a.lead().State != run.Done: // its progress takes the place of all but Δ
			return line + layout.FitRight(figures[0], 5) + "  " + a.progress(room-7)
		}
		return line + tail.Row(figures...)
	})
	return append([]string{"  " + head.Header() + " " + tail.Header()}, rows...)
}

func (p *Pane) label(a arm) string {
	label := a.ink().Tag(a.name)
	if a.runs[0].Run.WithoutTeacher() {
		label += theme.Dim.Paint(" (no teacher)")
	}
	if a.variant != "" {
		label += " " + theme.Dim.Paint(a.variant)
	} else if a.kind == run.DDRO && a.beta() == p.world.Config.DDRO.Beta {
		label += theme.Dim.Paint(" ddro")
	}
	return label
}

// score gives the arm's MRR@10. Where any arm is a mean over seeds, each says how many it has.
func (a arm) score(winner, seeded bool) string {
	o := a.outcome()
	if o.Seeds == 0 {
		return ""
	}
	text := layout.Metric(o.Best)
	if winner {
		text = theme.Bold.Paint(text)
	}
	if o.Seeds > 1 {
		text += theme.Dim.Paint(" ±" + layout.Metric(o.Spread) + "×" + strconv.Itoa(o.Seeds))
	} else if seeded {
		text += theme.Warn.Paint(" 1 seed")
	}
	switch {
	case winner:
		return text + theme.Warn.Paint(" ★")
	case a.lead().Active():
		return text + theme.Dim.Paint("…")
	}
	return text
}

// figures returns the cells from Δ to p.
func (p *Pane) figures(a arm) []string {
	cells, o := make([]string, 6), a.outcome()
	if o.Seeds == 0 || a.kind == run.SFT {
		return cells
	}
	cells[0], cells[1], cells[2], cells[3] = layout.Delta(o.Gain()), bestSteps(o), layout.Metric(o.Last), layout.Metric(o.Drift)
	if o.Gain() > 0 {
		cells[0] = theme.Good.Paint(cells[0])
	}
	if len(o.Unimproved) > 0 && a.lead().State == run.Done {
		cells[1] = theme.Warn.Paint("! " + cells[1])
	}
	if o.Last < o.Start {
		cells[2] = theme.Bad.Paint("↓" + cells[2])
	}
	if test, ok := p.tests[a.id]; ok {
		cells[4], cells[5] = fmt.Sprintf("%d/%d/%d", test.Wins, test.Ties, test.Losses), probability(test.PHolm)
	}
	return cells
}

// bestSteps gives the step of the best check, or over several seeds the earliest and the latest.
func bestSteps(o sweep.Outcome) string {
	first, last := slices.Min(o.BestSteps), slices.Max(o.BestSteps)
	if first == last {
		return layout.Count(first)
	}
	return layout.Count(first) + "–" + layout.Count(last)
}

func probability(p float64) string {
	switch {
	case p < 0.01:
		return "<.01"
	case p >= 0.995:
		return "1"
	}
	return fmt.Sprintf("%.2f", p)[1:]
}

// progress says in w cells where the arm stands.
func (a arm) progress(w int) string {
	r := a.lead()
	status := r.Status()
	if done := len(a.finished()); len(a.runs) > 1 && done < len(a.runs) {
		status += theme.Dim.Paint(fmt.Sprintf(" %d/%d", done+1, len(a.runs)))
	}
	if r.State != run.Running {
		return status
	}
	return r.Gauge(max(min(w-14, 20), 4)) + " " + status
}

func (p *Pane) trialsTable() table.Table {
	t := table.Table{
		Caption: "Trials on dev, each at its best check",
		Header:  []string{"run", "state", "seeds", sweep.Metric, "sd", "Δ sft", "best step", "last", "KL", "wins", "ties", "losses", "p (Holm)"},
		Notes:   []string{exploratory},
	}
	figure := func(v float64) string { return strconv.FormatFloat(v, 'f', 4, 64) }
	for _, a := range p.arms {
		o := a.outcome()
		row := []string{a.title(), a.lead().State.String(), strconv.Itoa(o.Seeds)}
		if o.Seeds > 0 {
			row = append(row, figure(o.Best), "")
		}
		if o.Seeds > 1 {
			row[4] = figure(o.Spread)
		}
		if o.Seeds > 0 && a.kind != run.SFT {
			row = append(row, figure(o.Gain()), strings.Trim(fmt.Sprint(o.BestSteps), "[]"), figure(o.Last), figure(o.Drift))
		}
		if test, ok := p.tests[a.id]; ok {
			row = append(row, strconv.Itoa(test.Wins), strconv.Itoa(test.Ties), strconv.Itoa(test.Losses), figure(test.PHolm))
		}
		t.Rows = append(t.Rows, row)
		if a.lead().State == run.Done {
			t.Notes = append(t.Notes, o.UnimprovedNote(a.title()))
		}
	}
	for _, edge := range p.edges {
		t.Notes = append(t.Notes, edge.Note())
	}
	t.Notes = slices.DeleteFunc(append(t.Notes, p.caveats()...), func(note string) bool { return note == "" })
	return t
}
