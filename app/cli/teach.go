package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/diagnosis"
	"ddro/engine/run"
	"ddro/internal/table"
)

func teachCommand(c *call) *cobra.Command {
	var system, wrongDoc string
	var said diagnosis.Feedback
	cmd := &cobra.Command{
		Use:   "teach [QUERY]",
		Short: "Correct a run's answer to a query",
		Long: `Records the feedback in feedback.jsonl, and teaches all of that file to a copy of the
run, which is then called "taught". It reports each document's new rank, and the
dev queries that got better or worse. With no query it teaches the file as it stands.`,
		Example: `  ddro teach "which moon has lakes" --doc titan
  ddro teach "which moon has lakes" --doc titan --over europa --run sft
  ddro teach "which moon has lakes" --wrong callisto`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, args []string) error {
			said.Query = strings.Join(args, " ")
			switch {
			case said.Over != "" && said.Doc == "":
				return wrong("--over needs --doc; to say only that a document is wrong, use --wrong")
			case wrongDoc != "":
				said.Over = wrongDoc
			case len(args) > 0 && said.Doc == "":
				return wrong("say what is right with --doc, or what is wrong with --wrong")
			}
			if err := said.Check(); err != nil && said != (diagnosis.Feedback{}) {
				return wrongCall{err}
			}
			return nil
		},
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, args []string) error {
			system, err := runToTeach(w, system)
			if err != nil {
				return err
			}
			var further []diagnosis.Feedback
			if len(args) > 0 {
				further = append(further, said)
			}
			taught, err := w.Teaching().Teach(ctx, system, further, c.progress.task)
			if err != nil {
				return err
			}
			return c.printTaught(taught)
		}),
	}
	cmd.Flags().StringVar(&said.Doc, "doc", "", "the document of this `id` is the answer")
	cmd.Flags().StringVar(&said.Over, "over", "", "--doc need only stand above the document of this `id`")
	cmd.Flags().StringVar(&wrongDoc, "wrong", "", "the document of this `id` should leave the top ten")
	cmd.Flags().StringVar(&system, "run", "", "correct the run of this `name` (default: the one corrected last, else ddro, else sft)")
	cmd.MarkFlagsMutuallyExclusive("wrong", "doc")
	c.completeRuns(cmd, "run")
	return cmd
}

// runToTeach is the named run, or else the newest taught one, which stands for its parent.
func runToTeach(w *engine.Workspace, name string) (string, error) {
	if name != "" {
		return name, nil
	}
	if r := newestTaught(w); r != nil {
		return r.ID, nil
	}
	return defaultRun(w)
}

// newestTaught gives nil if nothing has been taught.
func newestTaught(w *engine.Workspace) *run.Run {
	runs, _ := w.Runs() // one that cannot be read is reported when it is named
	for _, r := range slices.Backward(runs) {
		if r.Kind == run.Taught {
			return r
		}
	}
	return nil
}

func (c *call) printTaught(taught engine.Taught) error {
	return c.print(taught, func(out io.Writer) error {
		if len(taught.Lessons) == 0 {
			_, err := fmt.Fprintln(out, "No feedback is left, so there is no taught run.")
			return err
		}
		if err := writeFitted(out, lessonsTable(taught), "text", "query"); err != nil || taught.Dev.Queries == 0 {
			return err
		}
		fmt.Fprintln(out)
		return writeFitted(out, shiftTable(taught.Dev), "text", "query")
	})
}

func rankMove(before, after int) string {
	spell := func(rank int) string {
		if rank == 0 {
			return ">10"
		}
		return strconv.Itoa(rank)
	}
	return spell(before) + " → " + spell(after)
}

func lessonsTable(taught engine.Taught) table.Table {
	t := table.Table{Header: []string{"rank", "met", "feedback", "query"}}
	if taught.Run != "" {
		t.Caption = fmt.Sprintf("%s is %s after %d steps. Search it with --run %[1]s.", taught.Run, taught.Parent, taught.Steps)
	}
	for _, l := range taught.Lessons {
		if l.Skipped != "" {
			t.Rows = append(t.Rows, []string{"", "skipped", l.Claim(), l.Query})
			t.Notes = append(t.Notes, "Skipped: "+l.Skipped+".")
			continue
		}
		t.Rows = append(t.Rows, []string{rankMove(l.Before, l.After), map[bool]string{true: "yes", false: "no"}[l.Met], l.Claim(), l.Query})
	}
	return t
}

func shiftTable(s diagnosis.Shift) table.Table {
	const shown = 5 // of each kind
	t := table.Table{Caption: fmt.Sprintf("On %d other dev queries, MRR@10 %.4f → %.4f: %d better, %d worse.", s.Queries, s.Before, s.After, len(s.Better), len(s.Worse))}
	for _, m := range slices.Concat(s.Better[:min(shown, len(s.Better))], s.Worse[:min(shown, len(s.Worse))]) {
		t.Header = []string{"rank", "id", "query"}
		t.Rows = append(t.Rows, []string{rankMove(m.Before, m.After), m.ID, m.Query})
	}
	if len(t.Rows) < len(s.Better)+len(s.Worse) {
		t.Notes = []string{"These moved most; --json lists all."}
	}
	return t
}
