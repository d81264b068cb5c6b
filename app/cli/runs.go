package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/run"
	"ddro/internal/table"
)

// listedRun is a row of "ddro runs".
type listedRun struct {
	Name     string    `json:"name"`
	ID       string    `json:"id"`
	Kind     run.Kind  `json:"kind"`
	State    run.State `json:"state"`
	Outdated bool      `json:"outdated,omitempty"` // the documents have changed since
	Parent   string    `json:"parent,omitempty"`   // its ID
	BestStep *int      `json:"best_step,omitempty"`
	LastStep *int      `json:"last_step,omitempty"`
	Created  time.Time `json:"created"`
	Bytes    int64     `json:"bytes"`
}

func runsCommand(c *call) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the runs, or remove some",
		Example: `  ddro runs
  ddro runs rm beta-0.1 beta-1`,
		Args: cobra.NoArgs,
		RunE: c.inWorkspace(func(_ context.Context, w *engine.Workspace, _ []string) error {
			runs, unreadable := w.Runs()
			listed := listRuns(w, runs)
			err := c.print(map[string]any{"runs": listed}, func(out io.Writer) error {
				if len(runs) == 0 {
					c.progress.say(`There are no runs: "ddro train" makes them.`)
					return nil
				}
				return runsTable(listed).Write(out, format)
			})
			return errors.Join(err, unreadable)
		}),
	}
	formatFlag(cmd, &format)
	cmd.AddCommand(removeRunsCommand(c))
	return cmd
}

func listRuns(w *engine.Workspace, runs []*run.Run) []listedRun {
	step := func(c run.Checkpoint, saved bool) *int {
		if !saved {
			return nil
		}
		return &c.Step
	}
	listed := make([]listedRun, len(runs))
	for i, r := range runs {
		listed[i] = listedRun{
			Name: w.Label(r), ID: r.ID, Kind: r.Kind, State: r.State(), Outdated: w.Updating().Note(r.ID) != "", Parent: r.Parent,
			BestStep: step(r.Best()), LastStep: step(r.Latest()), Created: r.Created, Bytes: r.Size(),
		}
	}
	return listed
}

func runsTable(runs []listedRun) table.Table {
	step := func(step *int) string {
		if step == nil {
			return ""
		}
		return strconv.Itoa(*step)
	}
	t := table.Table{Header: []string{"run", "state", "best step", "last step", "MB", "made", "id"}}
	for _, r := range runs {
		made := r.Created.Local().Format(time.DateOnly)
		state := r.State.String()
		if r.Outdated {
			state += ", outdated"
		}
		t.Rows = append(t.Rows, []string{r.Name, state, step(r.BestStep), step(r.LastStep), megabytes(r.Bytes), made, r.ID})
	}
	return t
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f", float64(bytes)/1e6) }

func removeRunsCommand(c *call) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "rm NAME...",
		Short: "Delete runs, and those that depend on them",
		Long: `Names the runs, and those that start from them, match their steps or were taught
by them, and asks before it deletes them all.`,
		Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return c.runNames(), cobra.ShellCompDirectiveNoFileComp
		},
	}
	cmd.RunE = c.inWorkspace(func(ctx context.Context, w *engine.Workspace, names []string) error {
		removal, err := w.PlanRemoval(names...)
		if err != nil {
			return err
		}
		listed := listRuns(w, slices.Concat(removal.Runs, removal.Dependents)) // while they still have their names
		for i, r := range listed {
			line := fmt.Sprintf("%s (%s, %s, %s MB)", r.Name, r.ID, r.State, megabytes(r.Bytes))
			if i >= len(removal.Runs) {
				line += " depends on the above, and goes too"
			}
			c.progress.say("%s", line)
		}
		if !yes && !c.confirm(ctx, cmd.InOrStdin(), "Delete for good? [y/N]") {
			return errors.New("nothing was deleted: answer y, or give --yes")
		}
		if err := removal.Apply(); err != nil {
			return err
		}
		return c.print(map[string]any{"removed": listed}, func(io.Writer) error {
			c.progress.say("Deleted, which frees %s MB.", megabytes(removal.Bytes))
			return nil
		})
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// confirm asks a question, and takes anything but y or yes for no.
func (c *call) confirm(ctx context.Context, in io.Reader, question string) bool {
	c.progress.say("%s", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n') // the end of the input is an answer too
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return false
	case word := <-answer:
		return word == "y" || word == "yes"
	}
}
