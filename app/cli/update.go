package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/internal/table"
)

func updateCommand(c *call) *cobra.Command {
	var names []string
	var split string
	cmd := &cobra.Command{
		Use:   "update",
		Short: "Carry the runs over to a changed collection",
		Long: `Gives new documents docids without moving any other, and trains on from the existing
runs, with replay. The updated runs take the names sft, ddro and control, and the
old ones remain under their ids. After a stop or a kill, the same command resumes.`,
		Example: `  ddro update
  ddro update --run beta-0.2 --split test`,
		Args: cobra.NoArgs,
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) error {
			c.warnOfData(w)
			runs, err := w.Updating().Plan(names...)
			if err != nil {
				return err
			}
			t := &training{progressLine: c.progress, workspace: w}
			if err := w.Training().Train(ctx, runs, t.observe); err != nil {
				return outcome(err)
			}
			updates := []engine.Updated{}
			for _, r := range runs {
				updated, err := w.Updating().Report(ctx, r.ID, split, c.progress.task)
				if err != nil {
					return err
				}
				updates = append(updates, updated)
			}
			if err := c.teachAgain(ctx, w); err != nil {
				return err
			}
			return c.print(map[string]any{"split": split, "updates": updates}, func(out io.Writer) error {
				if len(updates) == 0 {
					c.progress.say("There is nothing to update: the documents have not changed.")
					return nil
				}
				return updatesTable(updates, split).Write(out, "text")
			})
		}),
	}
	cmd.Flags().StringSliceVar(&names, "run", nil, "update only the run of this `name`, and those that it follows from; repeatable")
	choiceFlag(cmd, &split, "split", "the queries to report on", corpus.Dev, corpus.Test)
	c.completeRuns(cmd, "run")
	return cmd
}

func (c *call) teachAgain(ctx context.Context, w *engine.Workspace) error {
	taught, err := w.Teaching().TeachAgain(ctx, c.progress.task)
	if err != nil || len(taught.Lessons) == 0 {
		return err
	}
	c.progress.say("The feedback was taught to the new %s: %d of %d met.", taught.Parent, taught.Met(), len(taught.Lessons))
	for _, l := range taught.Lessons {
		if l.Skipped != "" {
			c.progress.say("That on %q was skipped: %s.", l.Query, l.Skipped)
		}
	}
	return nil
}

func updatesTable(updates []engine.Updated, split string) table.Table {
	t := table.Table{
		Caption: fmt.Sprintf("Documents: %s.", updates[0].Changes),
		Header:  []string{"run", "old documents", "queries", "new documents", "queries", "found", "was"},
		Notes: []string{
			fmt.Sprintf("MRR@10 on %s, before and after. New documents are those added or edited.", split),
			"Found: the new documents that come first for some words of their own text.",
		},
	}
	shift := func(s diagnosis.Shift) string {
		if s.Queries == 0 {
			return ""
		}
		return fmt.Sprintf("%.3f → %.3f", s.Before, s.After)
	}
	for _, u := range updates {
		t.Rows = append(t.Rows, []string{u.Run, shift(u.Old), strconv.Itoa(u.Old.Queries), shift(u.New), strconv.Itoa(u.New.Queries), fmt.Sprintf("%d of %d", u.Found, u.Probed), u.Updates})
	}
	return t
}
