package cli

import (
	"context"
	"fmt"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
)

// A review is what search says of its query, apart from the results.
type review struct {
	query      string // to search for
	correction diagnosis.Correction
	notice     string
}

// reviewQuery corrects a query if it is asked to, and sees whether anything seems to answer it.
func reviewQuery(ctx context.Context, c *call, w *engine.Workspace, query string, correct bool) (r review, err error) {
	r.query = query
	if correct {
		r.correction, err = w.Diagnoser().Correct(ctx, query, c.progress.task)
		if err != nil {
			return r, err
		}
		r.query = r.correction.Query
	}
	support, err := w.Diagnoser().Support(ctx, r.query, c.progress.task)
	r.notice = support.Notice()
	return r, err
}

// correctAll gives the corrections that change a query, by its text, and names the first few.
func correctAll(ctx context.Context, c *call, w *engine.Workspace, queries []corpus.Query) (map[string]*diagnosis.Correction, error) {
	const named = 5
	corrections, changed := map[string]*diagnosis.Correction{}, 0
	for _, query := range queries {
		correction, err := w.Diagnoser().Correct(ctx, query.Text, c.progress.task)
		if err != nil {
			return nil, err
		}
		if len(correction.Changes) == 0 {
			continue
		}
		corrections[query.Text] = &correction
		changed++
		if changed <= named {
			c.progress.say("Query %s is searched as %q.", query.ID, correction.Query)
		}
	}
	if changed > named {
		c.progress.say("In all, %d of the %d queries were corrected; --json lists them.", changed, len(queries))
	}
	return corrections, nil
}

// addTo puts the review into a search's JSON, and gives the same as notes for its table.
func (r review) addTo(result map[string]any) (notes []string) {
	if len(r.correction.Changes) > 0 {
		result["corrected"] = r.correction
		notes = append(notes, fmt.Sprintf("These are the results for “%s”.", r.query))
	}
	if r.notice != "" {
		result["notice"] = r.notice
		notes = append(notes, r.notice)
	}
	return notes
}
