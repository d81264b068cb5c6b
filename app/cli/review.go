package cli

import (
	"context"
	"fmt"

	"ddro/engine"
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
