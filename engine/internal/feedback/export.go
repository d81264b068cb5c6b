package feedback

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/cache"
)

// Exports are the forms that Export writes.
var Exports = []string{"qrels", "triples", "queries"}

// Export writes the entries that are in force as tab-separated rows. A query that the collection has goes by its id there.
func Export(out io.Writer, form string, entries []diagnosis.Feedback, c *corpus.Corpus) error {
	ids := map[string]string{}
	for _, query := range slices.Concat(c.Candidates(), c.Split(corpus.Test), c.Split(corpus.Dev)) {
		ids[wording(query.Text)] = query.ID
	}
	var rows [][]string
	places := map[[2]string]int{}
	// set adds a row, or replaces the one with the same key.
	set := func(key [2]string, row ...string) {
		if at, seen := places[key]; seen {
			rows[at] = row
			return
		}
		places[key], rows = len(rows), append(rows, row)
	}
	for i, inForce := range InForce(entries) {
		e, key := entries[i], wording(entries[i].Query)
		id, negative := cmp.Or(ids[key], "taught-"+cache.Key(key)[:8]), cmp.Or(e.Over, e.Displaced)
		switch {
		case !inForce || e.Removed != "":
		case form == "queries":
			set([2]string{id}, id, strings.Join(strings.Fields(e.Query), " "))
		case form == "qrels" && e.IsWrong():
			set([2]string{id, e.Over}, id, "0", e.Over, "0")
		case form == "qrels":
			set([2]string{id, e.Doc}, id, "0", e.Doc, "1")
		case form != "triples":
			return fmt.Errorf("feedback is exported as %s, and not as %q", strings.Join(Exports, ", "), form)
		case e.IsWrong():
			if answer := answerTo(entries, key); answer != "" && answer != negative {
				set([2]string{id, strconv.Quote(answer) + negative}, id, answer, negative)
			}
		case negative != "":
			set([2]string{id, strconv.Quote(e.Doc) + negative}, id, e.Doc, negative)
		}
	}
	writer := csv.NewWriter(out)
	writer.Comma = '\t'
	return writer.WriteAll(rows)
}

// answerTo gives the document that was last called the answer to a wording, if any was.
func answerTo(entries []diagnosis.Feedback, key string) string {
	for _, e := range slices.Backward(entries) {
		if e.IsAnswer() && wording(e.Query) == key {
			if e.Removed != "" {
				return ""
			}
			return e.Doc
		}
	}
	return ""
}
