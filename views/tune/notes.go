package tune

import (
	"fmt"
	"slices"

	"ddro/engine/run"
	"ddro/views/layout"
	"ddro/views/theme"
)

const exploratory = "Exploratory: these dev queries also chose each checkpoint and the winner. Report the test split."

func (p *Pane) drawNotes(w, h int) []string {
	var all []string
	say := func(style theme.Style, sign, text string) {
		if text != "" {
			all = append(all, layout.Note(style, sign, text, w)...)
		}
	}
	var warnings []run.Note
	if a, ok := p.selected(); ok {
		switch r := a.lead(); r.State {
		case run.Broken, run.Died:
			say(theme.Bad, "✗", fmt.Sprintf("%s %s: %s. Press R to resume it, or t to see it in Train.", a.title(), r.State, r.Failure))
		case run.Halted:
			say(theme.Warn, "‖", fmt.Sprintf("%s was stopped at step %s. Press R to resume it.", a.title(), layout.Count(r.Step)))
		}
		say(theme.Text, a.ink().Marker, p.verdict(a))
		if o := a.outcome(); o.Improved() && a.lead().State == run.Done {
			say(theme.Warn, "!", o.UnimprovedNote(a.title()))
		}
		warnings = a.lead().Notes
	}
	for _, edge := range p.edges {
		say(theme.Warn, "★", edge.Note())
	}
	for _, note := range warnings {
		say(theme.Warn, "!", note.Text)
	}
	if p.testErr != nil {
		say(theme.Bad, "✗", "No paired tests: "+p.testErr.Error())
	}
	say(theme.Dim, "i", exploratory)
	for _, note := range p.caveats() {
		say(theme.Dim, "i", note)
	}
	return p.notes.Marked(all, w, h)
}

// caveats hold for the whole table. The scores may have brought some of them already.
func (p *Pane) caveats() []string {
	notes := slices.Clone(p.scoreNotes)
	for _, note := range []string{p.table.ControlNote(), p.world.Caveat} {
		if note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// verdict says what an arm's figures show. It claims no win, since dev also chose the checkpoints.
func (p *Pane) verdict(a arm) string {
	o, over := a.outcome(), a.lead().State == run.Done
	switch {
	case a.kind == run.SFT:
		return "Every trial trains from SFT's best checkpoint, with its seed."
	case o.Seeds == 0 && a.lead().Active():
		return a.title() + " has not been checked on dev yet."
	case o.Seeds == 0:
		return ""
	case !o.Improved() && over && slices.Max(o.BestSteps) > 0:
		return fmt.Sprintf("%s only ties with SFT's %s, and the tie went to step %s. %s", a.title(), layout.Metric(o.Start), bestSteps(o), o.Advice())
	case !o.Improved() && over:
		return fmt.Sprintf("The best of %s is step 0: training never rose above SFT's %s, and it ended at %s. %s", a.title(), layout.Metric(o.Start), layout.Metric(o.Last), o.Advice())
	case !o.Improved():
		return fmt.Sprintf("%s has not risen above SFT's %s so far.", a.title(), layout.Metric(o.Start))
	}
	text := fmt.Sprintf("%s gains %s on SFT", a.title(), layout.Metric(o.Gain()))
	switch test, tested := p.tests[a.id]; {
	case !over:
		return text + " so far."
	case tested && test.Delta < 0:
		text += " at its checks, but on all of dev it is below SFT"
	case tested && test.PHolm >= 0.05:
		text += ", which could be chance"
	}
	control, matched := p.control(a)
	switch lead := o.Best - control.Best; {
	case a.kind == run.Control:
		return text + ": that is what more SFT alone gives."
	case matched && lead >= 0.0005:
		text += ", and leads the control by " + layout.Metric(lead) + "."
	case matched:
		text += ", and is not above the control's " + layout.Metric(control.Best) + "."
	default:
		text += ". Press c to train a control with the same steps and seeds."
	}
	if a.short(p.world.Config) {
		text += " Press p to promote it to a full run."
	}
	return text
}
