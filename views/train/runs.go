package train

import (
	"fmt"
	"slices"
	"strconv"

	"ddro/engine/run"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

func (p *Pane) drawNoRuns(w, h int) []string {
	switch {
	case p.world.Working:
		return layout.Loading(w, h, "Starting the trainer", 0, 0, "")
	case p.world.Crash != nil:
		return p.aboutLines(w)
	}
	return layout.Empty(w, h, "Nothing has been trained here yet.",
		"Press `r` to make docids and train SFT, DDRO and the control. Training carries on if you quit.")
}

// summary counts the runs by what they need.
func (p *Pane) summary() string {
	runs, done := p.runs(), 0
	for _, r := range runs {
		if r.State == run.Done {
			done++
		}
	}
	switch {
	case done < len(runs):
		return fmt.Sprintf("%d of %d finished", done, len(runs))
	case p.canUpdate():
		return "the documents have changed · u updates"
	case !p.finished():
		return "r trains what today's settings lack"
	case len(p.oldDefaults) > 0:
		return "all finished · U moves to newer defaults"
	}
	return "all finished · 2 to search them"
}

func (p *Pane) drawRuns(w, h int) []string {
	runs, shown := p.runs(), p.shown()
	name := 0
	for _, r := range runs {
		name = max(name, layout.Width(r.Label)+2)
	}
	columns := layout.NewTable(w-2,
		layout.Column{Title: "run", Width: min(name, w/4) + 2},
		layout.Column{Title: "progress", Width: 8, Flex: true},
		layout.Column{Title: "step", Width: 9, Right: true, Spare: 2},
		layout.Column{Title: "state", Width: 17, Flex: true},
		layout.Column{Title: "ex/s", Width: 6, Right: true, Spare: 1},
		layout.Column{Title: "memory", Right: true, Spare: 3},
		layout.Column{Title: "MRR@10", Right: true},
	)
	rows := p.list.Lines(w, h-1, len(runs), p.Focused == runsBox, func(i int) string {
		r := runs[i]
		label := r.Ink.Tag(table.Plain(r.Label))
		if len(shown) > 1 && slices.ContainsFunc(shown, func(s views.Run) bool { return s.Run.ID == r.Run.ID }) {
			label += theme.Dim.Paint(" ≈")
		}
		best := ""
		if point, ok := r.Best(); ok {
			best = theme.Bold.Paint(layout.Metric(point.Value))
		}
		return columns.Row(label, r.Gauge(columns.Width(1)), steps(r), r.Status(), speed(r), memory(r), best)
	})
	return append([]string{"  " + columns.Header()}, rows...)
}

func steps(r views.Run) string {
	switch {
	case r.Total == 0:
		return ""
	case r.State == run.Done || r.Total >= 10_000:
		return layout.Count(r.Step)
	}
	return strconv.Itoa(r.Step) + theme.Dim.Paint("/"+strconv.Itoa(r.Total))
}

// speed averages the last steps, since one step's figure is too restless to read.
func speed(r views.Run) string {
	points := r.Series[run.Speed]
	if len(points) == 0 {
		return ""
	}
	points = points[max(len(points)-20, 0):]
	sum := 0.0
	for _, point := range points {
		sum += point.Value
	}
	return theme.Dim.Paint(layout.Figure(sum / float64(len(points))))
}

func memory(r views.Run) string {
	switch last, ok := r.Last(memoryOf(r)); {
	case !ok:
		return ""
	case last.Value >= 1000:
		return theme.Dim.Paint(fmt.Sprintf("%.1f GB", last.Value/1000))
	default:
		return theme.Dim.Paint(fmt.Sprintf("%.0f MB", last.Value))
	}
}

func (p *Pane) runsTable() table.Table {
	t := table.Table{
		Caption: "Runs, each at its best check on dev",
		Header:  []string{"run", "state", "steps", "seconds", "best step", "MRR@10"},
	}
	var runs []*run.Run
	for _, r := range p.runs() {
		runs = append(runs, r.Run)
		row := []string{r.Label, r.State.String(), strconv.Itoa(r.Step), fmt.Sprintf("%.0f", r.Elapsed.Seconds())}
		if best, ok := r.Best(); ok {
			row = append(row, strconv.Itoa(best.Step), fmt.Sprintf("%.4f", best.Value))
		}
		t.Rows = append(t.Rows, row)
	}
	t.Notes = slices.DeleteFunc([]string{run.ControlNote(runs...), p.world.Caveat}, func(note string) bool { return note == "" })
	return t
}
