package diagnosis

import (
	"fmt"
	"math"
	"strings"

	"ddro/internal/table"
)

// WordTable gives the query's side of an explanation, with a row for each word.
func (e Explanation) WordTable() table.Table {
	t := table.Table{Caption: "The query, as the model read it.", Header: []string{"word", "tokens"}}
	if e.Rival != nil {
		t.Caption = e.Rival.Sentence()
	}
	if e.Rival != nil && e.Rival.Fork != nil {
		t.Header = append(t.Header, "influence")
		t.Notes = append(t.Notes, "A word's influence is what the document's lead loses without it, in nats. Below 0, it speaks for the rival.")
	}
	if e.Rival != nil && e.Rival.ForkTells() {
		t.Header = append(t.Header, fmt.Sprintf("at token %d", e.Rival.Fork.Step))
	}
	for _, word := range e.Words {
		row := []string{word.Text, strings.Join(word.Tokens, " "), signed(word.Influence), signed(word.ForkInfluence)}
		t.Rows = append(t.Rows, row[:len(t.Header)])
	}
	if unknown := e.UnknownWords(); len(unknown) > 0 {
		t.Notes = append(t.Notes, "Unknown to the model: "+strings.Join(unknown, ", "))
	}
	if e.Cut != "" {
		t.Notes = append(t.Notes, "Cut off, past model.input_tokens: "+e.Cut)
	}
	bm25 := "BM25 has the document " + bm25Place(e.BM25Rank)
	if e.Rival != nil {
		bm25 += ", and the rival " + bm25Place(e.Rival.BM25Rank)
		for _, pull := range e.Rival.Pulls {
			t.Notes = append(t.Notes, fmt.Sprintf("A training query pulls towards the rival by %s: %s", strings.Join(pull.Words, ", "), pull.Text))
		}
	}
	t.Notes = append(t.Notes, bm25+".")
	if e.Notice != "" {
		t.Notes = append(t.Notes, e.Notice)
	}
	return t
}

func signed(nats float64) string {
	if math.Abs(nats) < 0.005 {
		return "0.00"
	}
	return fmt.Sprintf("%+.2f", nats)
}

func bm25Place(rank int) string {
	if rank == 0 {
		return fmt.Sprintf("outside its top %d", BM25Depth)
	}
	return fmt.Sprintf("at rank %d", rank)
}
