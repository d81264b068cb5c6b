package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ddro/engine"
	"ddro/engine/run"
	"ddro/eval"
	"ddro/internal/table"
)

func (f *findings) table(w *engine.Workspace, write bool) table.Table {
	queries := "queries"
	if f.Pseudo {
		queries = "pseudo-queries"
	}
	t := table.Table{
		Caption: fmt.Sprintf("Exploratory results on dev, %d %s", f.Systems[0].Queries, queries),
		Header:  []string{"run", "MRR@10", "Δ sft", "W/T/L", "p", "best step", "at best", "last step", "at last", "KL", "settings"},
		Notes:   withCaveat(w, f.notes(write)),
	}
	for i, row := range f.Trials {
		var delta, tally, p string
		if c, ok := f.comparison(row.Name); ok {
			delta, _, tally, p = c.Cells()
		}
		best, last := row.checks(func(r trained) *check { return r.Best }), row.checks(func(r trained) *check { return r.Last })
		t.Rows = append(t.Rows, []string{row.Name, f.Systems[i].Figure(eval.Metrics[0]), delta, tally, p,
			best.steps, best.mrr, last.steps, last.mrr, last.drift, strings.Join(row.Settings, " ")})
	}
	return t
}

func (f *findings) comparison(system string) (eval.Comparison, bool) {
	i := slices.IndexFunc(f.Comparisons, func(c eval.Comparison) bool { return c.System == system })
	if i < 0 {
		return eval.Comparison{}, false
	}
	return f.Comparisons[i], true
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

func (f *findings) notes(write bool) []string {
	notes := []string{
		"These queries also chose each checkpoint and the winner. Report ddro eval --split test.",
		"MRR@10 is the best checkpoint's on all of dev. \"At best\" and \"at last\" are the checks made in training.",
		"KL is the last step's drift from SFT. p is from a paired t-test, with Holm's correction.",
	}
	if slices.ContainsFunc(f.Trials, func(t trial) bool { return len(t.Runs) > 1 }) {
		notes = append(notes, "Figures are means over seeds, ± one standard deviation; the test pairs each query's means.")
	}
	for _, row := range f.Trials {
		switch n := row.unmoved(); {
		case n == len(row.Runs):
			notes = append(notes, row.Name+" is at its best at step 0: training did not improve on SFT.")
		case n > 0:
			notes = append(notes, fmt.Sprintf("%s is at its best at step 0 with %d of %d seeds.", row.Name, n, len(row.Runs)))
		}
	}
	winner, control := f.best(run.DDRO), f.best(run.Control)
	switch c, _ := f.comparison(f.Winner); {
	case winner < 0:
		notes = append(notes, "No trial improved on SFT, so there is no winner.")
	case control >= 0 && f.mrr(control) >= f.mrr(winner):
		notes = append(notes, fmt.Sprintf("Best trial: %s. It does not beat %s, which is only more SFT.", c.Verdict(), f.Trials[control].Name))
	default:
		notes = append(notes, "Best trial: "+c.Verdict()+".")
	}
	if !slices.ContainsFunc(f.Trials, func(t trial) bool { return t.Kind == run.Control }) {
		notes = append(notes, "There is no control here: add --control.")
	}
	if f.Written {
		notes = append(notes, "Written to ddro.toml: "+strings.Join(f.Settings, " "))
	} else if write {
		notes = append(notes, "ddro.toml is unchanged.")
	}
	return notes
}
