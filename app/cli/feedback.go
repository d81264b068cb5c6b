package cli

import (
	"context"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/diagnosis"
	"ddro/internal/table"
)

func feedbackCommand(c *call) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "feedback",
		Short: "List, undo or export what was taught",
		Example: `  ddro feedback
  ddro feedback undo 3
  ddro feedback export qrels > taught.qrels`,
		Args: cobra.NoArgs,
		RunE: c.inWorkspace(func(_ context.Context, w *engine.Workspace, _ []string) error {
			entries, inForce, err := w.Teaching().Feedback()
			if err != nil {
				return err
			}
			type listed struct {
				Number int `json:"number"`
				diagnosis.Feedback
				InForce bool `json:"in_force"`
			}
			all, t := []listed{}, table.Table{Header: []string{"number", "feedback", "query", "in force"}}
			for i, e := range entries {
				all = append(all, listed{i + 1, e, inForce[i] && e.Removed == ""})
				standing := map[bool]string{true: "yes", false: "overruled"}[inForce[i]]
				if e.Removed != "" {
					standing = "document removed"
				}
				t.Rows = append(t.Rows, []string{strconv.Itoa(i + 1), e.Claim(), e.Query, standing})
			}
			return c.print(map[string]any{"feedback": all}, func(out io.Writer) error {
				if len(entries) == 0 {
					c.progress.say(`There is no feedback: "ddro teach" gives some.`)
					return nil
				}
				return t.Write(out, format)
			})
		}),
	}
	formatFlag(cmd, &format)
	cmd.AddCommand(undoFeedbackCommand(c), exportFeedbackCommand(c))
	return cmd
}

func undoFeedbackCommand(c *call) *cobra.Command {
	var number int
	return &cobra.Command{
		Use:               "undo [NUMBER]",
		Short:             "Take back the last feedback, or that of a number, and teach the rest",
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			number, _ = strconv.Atoi(args[0])
			if number < 1 {
				return wrong(`%q is not one of the numbers that "ddro feedback" lists`, args[0])
			}
			return nil
		}),
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) error {
			system, err := runToTeach(w, "")
			if err != nil {
				return err
			}
			taught, err := w.Teaching().Undo(ctx, system, number, c.progress.task)
			if err != nil {
				return err
			}
			return c.printTaught(taught)
		}),
	}
}

func exportFeedbackCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:       "export qrels|triples|queries",
		Short:     "Print the feedback as TREC qrels, as triples, or as the queries that those name",
		ValidArgs: engine.FeedbackExports,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: c.inWorkspace(func(_ context.Context, w *engine.Workspace, args []string) error {
			c.progress.clear()
			return w.Teaching().Export(c.stdout, args[0])
		}),
	}
}
