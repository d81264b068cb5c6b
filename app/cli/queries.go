package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/internal/table"
)

func queriesCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:   "queries",
		Short: "Print fresh pseudo-queries for a teacher to rank",
		Long: `Prints ddro.teacher_queries pseudo-queries a document, as qid<TAB>text. Rank them
with any retriever or reranker, and name its TREC run file in ddro.teacher.`,
		Example: `  ddro queries > fresh.tsv`,
		Args:    cobra.NoArgs,
		RunE: c.inWorkspace(func(_ context.Context, w *engine.Workspace, _ []string) error {
			type query struct {
				ID   string `json:"id"`
				Text string `json:"text"`
			}
			queries := []query{}
			for _, q := range w.TeacherQueries() {
				queries = append(queries, query{q.ID, q.Text})
			}
			return c.print(map[string]any{"queries": queries}, func(out io.Writer) error {
				buffered := bufio.NewWriter(out)
				for _, q := range queries {
					_, _ = fmt.Fprintf(buffered, "%s\t%s\n", q.ID, table.Plain(q.Text)) // Flush reports any error
				}
				return buffered.Flush()
			})
		}),
	}
}
