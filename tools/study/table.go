package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/eval"
	"ddro/internal/sweep"
	"ddro/internal/table"
)

const metric = sweep.Metric

// course is what a row's logs say: means over its seeds, and their peak memory.
type course struct {
	sweep.Outcome
	steps, seconds, megabytes float64
}

func courseOf(a sweep.Arm) course {
	c, n := course{Outcome: a.Outcome()}, float64(len(a.Runs))
	for _, h := range a.Runs {
		c.steps += float64(h.Step) / n
		c.seconds += h.Elapsed.Seconds() / n
		for _, memory := range h.Series[run.Memory] {
			c.megabytes = max(c.megabytes, memory.Value)
		}
	}
	return c
}

// armOf reads the logs of some runs that differ only in their seed.
func armOf(name string, runs ...*run.Run) (sweep.Arm, error) {
	a := sweep.Arm{Name: name}
	for _, r := range runs {
		h, err := r.History()
		if err != nil {
			return a, err
		}
		a.Runs = append(a.Runs, h)
	}
	return a, nil
}

// table reports test, with each query's mean over seeds paired against SFT's.
func (l lab) table(rows []row) (table.Table, error) {
	t := table.Table{Header: []string{"System", "Rate", "Steps", "Test MRR@10", "nDCG@10", "Δ SFT", "p", "Holm", "Dev, best", "Dev, last", "KL"}}
	groups, courses := make([]run.SeedGroup, len(rows)), make([]course, len(rows))
	var systems []eval.System
	var dev sweep.Table // its arms are named by their row numbers
	for i, r := range rows {
		groups[i] = run.SeedGroup{Name: r.name, Runs: r.runs}
		report, err := l.EvaluateGroups(l.ctx, groups[i:i+1], corpus.Test, nil)
		if err != nil {
			return t, err
		}
		a, err := armOf(strconv.Itoa(i), r.runs...)
		if err != nil {
			return t, err
		}
		courses[i] = courseOf(a)
		dev.Arms = append(dev.Arms, a)
		systems = append(systems, report.Systems[0])
	}
	bm25, err := l.bm25()
	if err != nil {
		return t, err
	}
	systems = append(systems, bm25)
	comparisons := eval.Compare(systems[0], systems[1:], metric)
	for i, system := range systems {
		cells := make([]string, len(t.Header))
		cells[0], cells[3], cells[4] = system.Name, system.Figure(metric), fmt.Sprintf("%.4f", system.Metrics["nDCG@10"])
		if i > 0 {
			c := comparisons[i-1]
			cells[5], cells[6], cells[7] = fmt.Sprintf("%+.4f", c.Delta), spellP(c.P), spellP(c.PHolm)
		}
		if i < len(rows) {
			c := courses[i]
			cells[1], cells[2] = rows[i].rate, fmt.Sprintf("%.0f", c.steps)
			cells[8], cells[9], cells[10] = fmt.Sprintf("%.4f", c.Best), fmt.Sprintf("%.4f", c.Last), fmt.Sprintf("%.3f", c.Drift)
		}
		t.Rows = append(t.Rows, cells)
	}
	t.Rows[0][10] = ""
	t.Caption = fmt.Sprintf("%s: %s, %d test queries", l.caption, l.collectionName(), bm25.Queries)
	t.Notes = l.notes(dev, rows, courses, systems)
	return t, nil
}

func spellP(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", p)
}

// notes sets the arm that dev favours against the control that it favours, and against BM25.
func (l lab) notes(dev sweep.Table, rows []row, courses []course, systems []eval.System) []string {
	favoured := map[run.Kind]int{}
	for _, kind := range []run.Kind{run.DDRO, run.Control} {
		candidates := slices.DeleteFunc(slices.Clone(dev.Arms), func(a sweep.Arm) bool { return a.Kind() != kind })
		if best, ok := dev.Best(candidates); ok {
			favoured[kind] = slices.IndexFunc(dev.Arms, func(a sweep.Arm) bool { return a.Name == best.Name })
		}
	}
	arm := systems[favoured[run.DDRO]]
	against := func(what string, other eval.System) string {
		c := eval.Compare(other, []eval.System{arm}, metric)[0]
		return fmt.Sprintf("%+.4f against %s (p %s)", c.Delta, what, spellP(c.P))
	}
	results := []string{against("BM25", systems[len(rows)])}
	if control, ok := favoured[run.Control]; ok {
		results = slices.Insert(results, 0, against("the best control", systems[control]))
	}
	notes := []string{fmt.Sprintf("Dev favours %q, which on test is %s.", arm.Name, strings.Join(results, " and "))}
	if note := dev.ControlNote(); note != "" {
		notes = append(notes, note)
	}
	if len(l.set) > 0 {
		notes = append(notes, "Settings: "+strings.Join(l.set, ", ")+".")
	}
	if l.seeds == 1 && len(l.arms) == 1 {
		for i, r := range rows {
			notes = append(notes, fmt.Sprintf("%s took %.0f s, with %.0f MB resident at most.", r.name, courses[i].seconds, courses[i].megabytes))
		}
	}
	return notes
}
