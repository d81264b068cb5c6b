package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/internal/sweep"
	"ddro/internal/table"
)

var errNoWinner = errors.New("no trial improved on SFT on dev, so there is no winner to score on test; without --report, tune shows the trials")

// reportOnTest scores the winner of a sweep, its SFT and its control on test, and nothing else. It first
// trains the winner's control, if the sweep has none.
func (c *call) reportOnTest(ctx context.Context, w *engine.Workspace, plan *sweep.Plan, onDev *tuneResult) (*tuneResult, error) {
	winner, ok := onDev.dev.Winner()
	if !ok {
		return nil, errNoWinner
	}
	if _, ok := onDev.dev.Control(winner); !ok {
		var trials []*run.Run
		for _, h := range winner.Runs {
			trials = append(trials, h.Run)
		}
		err := plan.AddControls(trials)
		if err != nil {
			return nil, err
		}
		onDev, err = c.trainAndMeasure(ctx, w, plan)
		if err != nil {
			return nil, err
		}
	}
	control, ok := onDev.dev.Control(winner)
	if !ok {
		return nil, fmt.Errorf("the control of %s has not finished training: run the same command again once it has", winner.Name)
	}
	sft, _ := onDev.dev.Reference(winner)

	report, scores, err := scoreArms(ctx, w, []sweep.Arm{sft, control, winner}, corpus.Test, c.progress.task)
	if err != nil {
		return nil, err
	}
	report.Comparisons = sweep.Compare(
		sweep.Pair{Baseline: scores.Mean(sft), System: scores.Mean(winner)},
		sweep.Pair{Baseline: scores.Mean(control), System: scores.Mean(winner)},
	)
	onTest := *onDev
	onTest.Report, onTest.Exploratory = report, false
	onTest.Trials = []trial{onDev.trial(sft), onDev.trial(control), onDev.trial(winner)}
	return &onTest, nil
}

// reported are the metrics of the table on test: few enough for the width of a page. CSV and JSON have them all.
var reported = []string{sweep.Metric, "R@1", "R@10", "nDCG@10"}

// writeTestTable writes the table of --report. The rows of SFT and the control each hold the winner's test against them.
func (r *tuneResult) writeTestTable(out io.Writer, w *engine.Workspace, format string) error {
	if strings.EqualFold(format, "csv") {
		return r.Write(out, format)
	}
	t := table.Table{
		Caption: "Results on test, " + r.queries(),
		Header:  slices.Concat([]string{"system"}, reported, []string{"DDRO's lead", "95% CI", "W/T/L", "p"}),
		Notes:   withCaveat(w, r.testNotes()),
	}
	for i, system := range r.Systems {
		row := []string{roles[i]}
		for _, metric := range reported {
			row = append(row, system.Figure(metric))
		}
		if i < len(r.Comparisons) {
			delta, interval, tally, p := r.Comparisons[i].Cells()
			row = append(row, delta, interval, tally, p)
		}
		t.Rows = append(t.Rows, row)
	}
	return t.Write(out, format)
}

// roles name the rows of that table, in their order.
var roles = []string{"SFT", "control", "DDRO"}

// testNotes says how the rows were chosen and measured, and gives the verdicts.
func (r *tuneResult) testNotes() []string {
	trials := 0
	for _, a := range r.dev.Arms {
		if a.Kind() == run.DDRO {
			trials++
		}
	}
	choice := "DDRO is the run " + r.Winner
	if trials > 1 {
		choice += fmt.Sprintf(", the best of %d trials on dev", trials)
	}
	if len(r.Settings) > 0 {
		choice += " (" + strings.Join(r.Settings, ", ") + ")"
	}
	notes := []string{choice + ". Dev also chose each checkpoint.", r.seedsNote(), "Search: " + r.Systems[2].Settings + "."}
	notes = append(notes, r.Notes...)
	for i, row := range r.Trials {
		a := r.dev.Arms[slices.IndexFunc(r.dev.Arms, func(a sweep.Arm) bool { return a.Name == row.Name })]
		notes = append(notes, a.Outcome().UnimprovedNote(roles[i]))
	}
	notes = append(notes, r.edgeNotes()...)
	notes = append(notes, "The lead is in MRR@10, and W/T/L counts queries that DDRO won, tied and lost; p is from a two-sided paired t-test, with Holm's correction.")
	for i, c := range r.Comparisons {
		c.System, c.Baseline = "DDRO", roles[i]
		notes = append(notes, c.Verdict()+".")
	}
	return withoutEmpty(notes)
}
