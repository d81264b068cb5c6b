package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/search"
	"ddro/internal/table"
)

const officialFormat = "official"

type docidRow struct {
	Doc    string  `json:"doc"`
	Title  string  `json:"title"`
	Docid  string  `json:"docid"`
	Tokens []int32 `json:"tokens"`
}

func docidsCommand(c *call) *cobra.Command {
	var system, format string
	var onlyShared bool
	cmd := &cobra.Command{
		Use:   "docids",
		Short: "List each document's docid",
		Long: `Lists each document's docid as words. The official format gives token ids, as
the docids.tsv of an export does. Those of branch, cluster and atomic docids lie
beyond the tokenizer's, and mean something only to this workspace's models.`,
		Example: `  ddro docids --collisions --set docid.kind=tu --set docid.unique=false
  ddro docids --format official > docids.txt`,
		Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			if onlyShared && format == officialFormat {
				return wrong("the official format is always the whole table: leave out --collisions")
			}
			return nil
		},
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) error {
			index, err := w.Index(ctx, system)
			if err != nil {
				return err
			}
			if format == officialFormat && !c.json {
				return c.print(nil, index.Table.Write)
			}
			rows, collisions := listDocids(index, onlyShared)
			return c.print(map[string]any{"kind": index.Kind, "docids": rows, "collisions": collisions, "numbered": index.Numbered}, func(out io.Writer) error {
				t := table.Table{Header: []string{"doc", "docid", "title"}, Notes: []string{describeDocids(index, collisions)}}
				for _, row := range rows {
					t.Rows = append(t.Rows, []string{row.Doc, row.Docid, row.Title})
				}
				return t.Write(out, format)
			})
		}),
	}
	cmd.Flags().StringVar(&system, "run", "", "list the docids of the run of this `name` (default: those of today's settings)")
	cmd.Flags().BoolVar(&onlyShared, "collisions", false, "list only documents that share a docid")
	choiceFlag(cmd, &format, "format", "a table, or the authors' file of token ids", append(slices.Clone(table.Formats), officialFormat)...)
	c.completeRuns(cmd, "run")
	return cmd
}

func listDocids(index *search.Index, onlyShared bool) (rows []docidRow, collisions [][]string) {
	rows, collisions = []docidRow{}, [][]string{}
	add := func(doc int) {
		rows = append(rows, docidRow{index.Table.Doc(doc), index.Title(doc), index.Spell(doc), index.Table.Docid(doc)})
	}
	for _, group := range index.Table.Collisions() {
		var ids []string
		for _, doc := range group {
			ids = append(ids, index.Table.Doc(doc))
			if onlyShared {
				add(doc)
			}
		}
		collisions = append(collisions, ids)
	}
	for doc := 0; doc < index.Table.Len() && !onlyShared; doc++ {
		if index.Table.Has(doc) {
			add(doc)
		}
	}
	return rows, collisions
}

// toldApart says what became of the docids that collided.
func toldApart(index *search.Index) string {
	const listThem = "; to list them, add --collisions --set docid.unique=false."
	switch {
	case index.Codes:
		return fmt.Sprintf("%d collided, and are told apart by further codes", index.Numbered) + listThem
	case index.Kind == "tu":
		return fmt.Sprintf("%d collided, and are told apart by their endings", index.Numbered) + listThem
	}
	return fmt.Sprintf("%d documents share a name, and are told apart by the words after ›.", index.Numbered)
}

func describeDocids(index *search.Index, collisions [][]string) string {
	tokens, longest, sharing := 0, 0, 0
	for doc := range index.Table.Len() {
		length := len(index.Table.Docid(doc))
		tokens, longest = tokens+length, max(longest, length)
	}
	for _, group := range collisions {
		sharing += len(group)
	}
	shared := "None is shared."
	if sharing > 0 {
		shared = fmt.Sprintf("Documents that share a docid: %d (groups: %d).", sharing, len(collisions))
	} else if index.Numbered > 0 {
		shared = toldApart(index)
	}
	return fmt.Sprintf("%d %s docids of %.1f tokens on average, and %d at most. %s",
		index.Table.Assigned(), index.Kind, float64(tokens)/float64(index.Table.Assigned()), longest, shared)
}
