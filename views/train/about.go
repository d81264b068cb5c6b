package train

import (
	"fmt"
	"slices"
	"strings"

	"ddro/engine/run"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

func (p *Pane) aboutBox() layout.Box {
	box := layout.Box{ID: aboutBox, Title: "Run", Draw: func(w, h int) []string {
		return p.about.Marked(p.aboutLines(w), w, h)
	}}
	if r, ok := p.selected(); ok {
		box.Title, box.Right = table.Plain(r.Label), recipe(r)
	}
	return box
}

// failure says what went wrong with the selected run, or with a trainer before it took any.
func (p *Pane) failure() string {
	r, ok := p.selected()
	switch {
	case ok && r.State == run.Broken:
		return "It failed: " + r.Failure
	case ok && r.State == run.Died && (p.world.Crash == nil || p.world.Crash.How == ""):
		return "It died: " + r.Failure + "."
	case ok && r.State == run.Died:
		return fmt.Sprintf("The trainer died at step %s (%s).", layout.Count(r.Step), p.world.Crash.How)
	case p.world.Crash != nil && p.world.Crash.How != "" && !slices.ContainsFunc(p.world.Runs, views.Run.Failed):
		return "The trainer died (" + p.world.Crash.How + ")."
	}
	return ""
}

// aboutLines tells of the selected run, the most pressing first.
func (p *Pane) aboutLines(w int) []string {
	var lines []string
	say := func(style theme.Style, sign, text string) {
		lines = append(lines, layout.Note(style, sign, text, w)...)
	}
	r, ok := p.selected()
	if failure := p.failure(); failure != "" {
		say(theme.Bad, "✗", failure)
		lines = append(lines, layout.Advice("  Press `r` to resume from the last checkpoint.", w)...)
		if crash := p.world.Crash; crash != nil && (!ok || r.State != run.Broken) {
			for _, line := range crash.Excerpt {
				say(theme.Text, "│", line)
			}
			say(theme.Dim, " ", "All of its output is in "+crash.Log)
		}
	}
	if !ok {
		return lines
	}
	if r.Job.ID != "" && r.Active() {
		say(theme.Text, "»", "Slurm "+r.Job.String())
	}
	if p.world.Stalled(r) && p.failure() == "" {
		lines = append(lines, layout.Advice("It is not being trained. Press `r` to go on from step "+layout.Count(r.Step)+".", w)...)
	}
	if len(r.Plan) > 1 {
		lines = append(lines, stages(r))
	}
	if r.Outdated != "" {
		say(theme.Warn, "!", r.Outdated)
	}
	if r.Outdated != "" && r.Today() && p.canUpdate() {
		lines = append(lines, layout.Advice("  Press `u` to update the runs.", w)...)
	}
	for _, warning := range p.warnings(r) {
		say(theme.Warn, "!", warning)
	}
	outcome, isUpdate := p.outcome(r), r.Run.Updates != ""
	if outcome != "" && isUpdate { // it has no curves, so this is all that there is to see
		say(theme.Text, "★", outcome)
	}
	if p.world.Caveat != "" {
		say(theme.Dim, "i", p.world.Caveat)
	}
	if outcome != "" && !isUpdate {
		say(theme.Text, "★", outcome)
	}
	return lines
}

func (p *Pane) training() bool {
	_, ok := p.world.Training()
	return ok
}

// recipe gives the settings that set a run apart.
func recipe(r views.Run) string {
	s := r.Run.Settings
	switch r.Run.Kind {
	case run.DDRO:
		return fmt.Sprintf("β %g · %s · rate %s", s.DDRO.Beta, s.DDRO.Objective, layout.Figure(s.DDRO.LearningRate))
	case run.Control:
		if r.Run.WithoutTeacher() {
			return "as many steps as DDRO, with no teacher"
		}
		return "more SFT, for as many steps as DDRO"
	}
	if r.State == run.Running && r.Stage != "" {
		return "supervised · " + table.Plain(r.Stage)
	}
	return fmt.Sprintf("supervised · batch %d · rate %s", s.SFT.Batch, layout.Figure(s.SFT.LearningRate))
}

func stages(r views.Run) string {
	var names []string
	start := 0
	for _, stage := range r.Plan {
		name := table.Plain(stage.Name)
		switch {
		case r.Step >= start+stage.Steps:
			name = theme.Good.Paint("✓ ") + name
		case r.Step > start:
			name = r.Ink.Strong("▸ "+name) + fmt.Sprintf(" %d%%", 100*(r.Step-start)/stage.Steps)
		default:
			name = theme.Dim.Paint(name)
		}
		names = append(names, name)
		start += stage.Steps
	}
	return strings.Join(names, theme.Faint.Paint(" → "))
}

func (p *Pane) warnings(r views.Run) []string {
	var warnings []string
	for _, each := range panels {
		for _, s := range each.series {
			if n, first := p.curve(r, each, s.name).Gaps(); n > 0 && len(warnings) == 0 {
				warnings = append(warnings, fmt.Sprintf("%s is NaN or infinite at step %s (%s in all); the charts leave gaps, marked !",
					each.title, layout.Count(first), layout.Count(n)))
			}
		}
	}
	for i := len(r.Notes) - 1; i >= 0; i-- {
		warnings = append(warnings, r.Notes[i].Text)
	}
	return warnings
}

// outcome says which checkpoint is kept and, for DDRO, how it stands to SFT and to the control.
func (p *Pane) outcome(r views.Run) string {
	best, ok := r.Best()
	if !ok {
		return ""
	}
	if r.Run.Updates != "" {
		return p.updateOutcome(r)
	}
	start := r.Series[run.DevMRR][0]
	mrr, step := layout.Metric(best.Value), layout.Count(best.Step)
	origin := "SFT"
	if r.Run.Kind == run.SFT {
		origin = "the start from the content"
	}
	switch {
	case start.Step != 0:
		return fmt.Sprintf("Best on dev: MRR@10 %s at step %s.", mrr, step)
	case best.Step == 0 && r.Run.Kind == run.SFT:
		return fmt.Sprintf("The best on dev is step 0, the start from the content: MRR@10 %s before any training.", mrr)
	case best.Step == 0:
		return fmt.Sprintf("The best on dev is step 0: no step has risen above SFT's MRR@10 of %s.", mrr)
	case best.Value <= start.Value:
		return fmt.Sprintf("Best on dev: MRR@10 %s at step %s, which only ties with %s.", mrr, step, origin)
	}
	text := fmt.Sprintf("Best on dev: MRR@10 %s at step %s, %s on %s", mrr, step, layout.Delta(best.Value-start.Value), origin)
	for _, control := range p.world.Runs {
		if its, ok := control.Best(); ok && control.Run.Matches == r.Run.ID && control.State == run.Done {
			text += " and " + layout.Delta(best.Value-its.Value) + " on the control"
			if control.Run.WithoutTeacher() {
				text += ", which has no teacher"
			}
		}
	}
	return text + "."
}
