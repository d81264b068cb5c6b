package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/run"
	"ddro/eval"
	"ddro/internal/sweep"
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

// testReport is the table of --report, with notes on how its rows were chosen.
func (r *tuneResult) testReport(w *engine.Workspace, write bool) eval.Report {
	trials := 0
	var unimproved []string
	for _, a := range r.dev.Arms {
		if a.Kind() == run.DDRO {
			trials++
		}
		if slices.ContainsFunc(r.Trials, func(t trial) bool { return t.Name == a.Name }) {
			unimproved = append(unimproved, a.Outcome().UnimprovedNote(a.Name))
		}
	}
	choice := fmt.Sprintf("Dev chose every checkpoint, and %s among %d trials", r.Winner, trials)
	if trials == 1 {
		choice = "Dev chose every checkpoint"
	}
	if len(r.Settings) > 0 {
		choice += ": " + strings.Join(r.Settings, " ")
	}
	report := r.Report
	report.Notes = withCaveat(w, withoutEmpty(slices.Concat(r.Notes, []string{choice + "."}, unimproved, r.choiceNotes(write))))
	return report
}
