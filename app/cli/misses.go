package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/internal/table"
)

// A missReport is the JSON of misses.
type missReport struct {
	Run      string                     `json:"run"`
	Split    string                     `json:"split"`
	K        int                        `json:"k"`
	Queries  int                        `json:"queries"`
	LeftOut  int                        `json:"left_out"`
	Misses   []diagnosis.Miss           `json:"misses"`
	Causes   map[diagnosis.Cause]int    `json:"causes"`
	Remedies map[diagnosis.Cause]string `json:"remedies"`
}

func missesCommand(c *call) *cobra.Command {
	var system, split string
	var k, examples int
	cmd := &cobra.Command{
		Use:   "misses",
		Short: "Sort a split's misses by cause, each with its remedy",
		Long: `A query is missed if the top k hold no document of its best grade. Each miss gets
every cause that applies to it, so the counts may add up to more than the misses.`,
		Example: `  ddro misses
  ddro misses --run sft --split test -k 1 --json`,
		Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			if k < 1 || k > 10 {
				return wrong("-k must be from 1 to 10, not %d", k)
			}
			if examples < 0 {
				return wrong("--examples must be 0 or more, not %d", examples)
			}
			return nil
		},
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) (err error) {
			c.warnOfData(w)
			if system == "" {
				system, err = defaultRun(w)
				if err != nil {
					return err
				}
			}
			found, err := w.Diagnoser().Misses(ctx, system, split, k, c.progress.task)
			if err != nil {
				return err
			}
			report := newMissReport(system, split, k, found)
			return c.print(report, func(out io.Writer) error { return report.write(out, examples) })
		}),
	}
	cmd.Flags().StringVar(&system, "run", "", "the `name` of the system (default: ddro, or else sft)")
	choiceFlag(cmd, &split, "split", "the queries", corpus.Dev, corpus.Test, corpus.Train)
	cmd.Flags().IntVarP(&k, "top", "k", 10, "an answer below this rank is missed")
	cmd.Flags().IntVar(&examples, "examples", 3, "how many misses to show for each cause")
	c.completeRuns(cmd, "run", engine.Baselines()...)
	return cmd
}

func newMissReport(system, split string, k int, found diagnosis.Misses) missReport {
	r := missReport{
		Run: system, Split: split, K: k, Queries: found.Queries, LeftOut: found.LeftOut, Misses: append([]diagnosis.Miss{}, found.Misses...),
		Causes: map[diagnosis.Cause]int{}, Remedies: map[diagnosis.Cause]string{},
	}
	for _, miss := range found.Misses {
		for _, cause := range miss.Causes {
			r.Causes[cause]++
			r.Remedies[cause] = cause.Describe().Remedy
		}
	}
	return r
}

// write gives each cause a paragraph, the commonest first.
func (r missReport) write(out io.Writer, examples int) error {
	text := fmt.Sprintf("%s misses %d of %d %s queries: the top %d hold no answer.\n", table.Plain(r.Run), len(r.Misses), r.Queries, r.Split, r.K)
	if len(r.Misses) == 0 {
		text = fmt.Sprintf("%s has an answer in the top %d for each of the %d %s queries.\n", table.Plain(r.Run), r.K, r.Queries, r.Split)
	}
	if r.LeftOut > 0 {
		text += fmt.Sprintf("Left out, because it was trained on their wording: %d more.\n", r.LeftOut)
	}
	causes := slices.DeleteFunc(slices.Clone(diagnosis.Causes), func(d diagnosis.Description) bool { return r.Causes[d.Cause] == 0 })
	slices.SortStableFunc(causes, func(a, b diagnosis.Description) int { return r.Causes[b.Cause] - r.Causes[a.Cause] })
	for _, d := range causes {
		of := diagnosis.Misses{Misses: r.Misses}.Of(d.Cause)
		text += fmt.Sprintf("\n%s: %d\n  %s\n  Remedy: %s\n", d.Name, len(of), d.Meaning, d.Remedy)
		for _, miss := range of[:min(examples, len(of))] {
			text += fmt.Sprintf("  - %s\n    %s\n", table.Plain(miss.Text), table.Plain(describeMiss(miss)))
		}
	}
	if len(r.Misses) > 0 {
		text += "\nA miss may have several causes. To look into one: ddro explain QUERY --doc ID\n"
	}
	_, err := io.WriteString(out, text)
	return err
}

func describeMiss(m diagnosis.Miss) string {
	text := "answer " + m.Doc
	if m.Rank > 0 {
		text += ", rank " + strconv.Itoa(m.Rank)
	}
	if m.ExactRank > 0 && m.ExactRank != m.Rank {
		text += ", exact rank " + strconv.Itoa(m.ExactRank)
	}
	if m.BM25Rank > 0 {
		text += ", BM25 rank " + strconv.Itoa(m.BM25Rank)
	}
	if m.Winner != "" {
		text += "; first is " + m.Winner
	}
	return text
}
