package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ddro/engine"
	"ddro/eval"
	"ddro/internal/sweep"
	"ddro/internal/table"
)

func (r *tuneResult) devTable(w *engine.Workspace, write bool) table.Table {
	t := table.Table{
		Caption: "Exploratory results on dev, " + r.queries(),
		Header:  []string{"run", "MRR@10", "Δ sft", "W/T/L", "p", "best step", "at best", "last step", "at last", "KL", "settings"},
		Notes:   withCaveat(w, r.devNotes(write)),
	}
	for i, row := range r.Trials {
		var delta, tally, p string
		if c, ok := r.comparison(row.Name); ok {
			delta, _, tally, p = c.Cells()
		}
		best, last := row.checks(func(r trained) *check { return r.Best }), row.checks(func(r trained) *check { return r.Last })
		t.Rows = append(t.Rows, []string{row.Name, r.Systems[i].Figure(sweep.Metric), delta, tally, p,
			best.steps, best.mrr, last.steps, last.mrr, last.drift, strings.Join(row.Settings, " ")})
	}
	return t
}

// queries counts those of the split, as in "300 queries".
func (r *tuneResult) queries() string {
	if r.Pseudo {
		return fmt.Sprintf("%d pseudo-queries", r.Systems[0].Queries)
	}
	return fmt.Sprintf("%d queries", r.Systems[0].Queries)
}

func (r *tuneResult) comparison(system string) (eval.Comparison, bool) {
	i := slices.IndexFunc(r.Comparisons, func(c eval.Comparison) bool { return c.System == system })
	if i < 0 {
		return eval.Comparison{}, false
	}
	return r.Comparisons[i], true
}

type checkCells struct{ steps, mrr, drift string }

// checks spells one dev check of each seed's run: their steps, and the means of their values.
func (t trial) checks(pick func(trained) *check) (cells checkCells) {
	var steps []string
	var mrr, drift float64
	for _, r := range t.Runs {
		c := pick(r)
		if c == nil {
			return checkCells{}
		}
		steps, mrr = append(steps, strconv.Itoa(c.Step)), mrr+c.MRR/float64(len(t.Runs))
		if c.KL != nil {
			drift += *c.KL / float64(len(t.Runs))
			cells.drift = fmt.Sprintf("%.4f", drift)
		}
	}
	if len(slices.Compact(slices.Clone(steps))) == 1 {
		steps = steps[:1]
	}
	cells.steps, cells.mrr = strings.Join(steps, ","), fmt.Sprintf("%.4f", mrr)
	return cells
}

func (r *tuneResult) devNotes(write bool) []string {
	notes := []string{
		"These queries also chose each checkpoint and the winner, so Δ and p flatter them. Add --report for figures on test.",
		"MRR@10 is the best checkpoint's on all of dev. \"At best\" and \"at last\" are the checks made in training.",
		"KL is the last step's drift from SFT. p is from a paired t-test, with Holm's correction.",
		r.seedsNote(),
	}
	notes = append(notes, r.Notes...)
	for _, a := range r.dev.Arms {
		notes = append(notes, a.Outcome().UnimprovedNote(a.Name))
	}
	notes = append(notes, r.winnerNote())
	if _, ok := r.bestControl(); !ok {
		notes = append(notes, "There is no control with the same steps and seeds here: add --control.")
	}
	notes = append(notes, r.edgeNotes()...)
	if write {
		notes = append(notes, r.writtenNote())
	}
	return withoutEmpty(notes)
}

func (r *tuneResult) seedsNote() string {
	seeds := len(r.Trials[len(r.Trials)-1].Runs)
	if seeds == 1 {
		return ""
	}
	return fmt.Sprintf("Figures are means over %d seeds, ± one standard deviation; the test pairs each query's means.", seeds)
}

// winnerNote gives the winner's distance from SFT and from its control. It claims no more, since dev chose it.
func (r *tuneResult) winnerNote() string {
	winner, ok := r.dev.Winner()
	if !ok {
		return "No trial improved on SFT, so there is no winner."
	}
	from := func(other sweep.Arm) string {
		lead := r.dev.Scores.Mean(winner).Metrics[sweep.Metric] - r.dev.Scores.Mean(other).Metrics[sweep.Metric]
		switch {
		case lead >= 0.00005:
			return fmt.Sprintf("%.4f above %s", lead, other.Name)
		case lead <= -0.00005:
			return fmt.Sprintf("%.4f below %s", -lead, other.Name)
		}
		return "level with " + other.Name
	}
	sft, _ := r.dev.Reference(winner)
	note := fmt.Sprintf("Best trial on dev: %s, %s", winner.Name, from(sft))
	if control, ok := r.bestControl(); ok {
		note += " and " + from(control)
	}
	return note + "."
}

func (r *tuneResult) edgeNotes() (notes []string) {
	for _, edge := range r.Edges {
		notes = append(notes, edge.Note())
	}
	return notes
}

// writtenNote says what --write did.
func (r *tuneResult) writtenNote() string {
	if !r.Written {
		return "ddro.toml is unchanged."
	}
	return "Written to ddro.toml: " + strings.Join(r.Settings, " ")
}

func withoutEmpty(notes []string) []string {
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}
