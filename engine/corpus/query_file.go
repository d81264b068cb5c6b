package corpus

import (
	"fmt"
	"slices"
	"strconv"

	"ddro/engine/corpus/internal/layouts"
)

// ReadQueries reads a file of queries in any layout that a collection's may have, in the file's order.
// Queries with no ids are numbered from 1, and one that is repeated is given once.
func ReadQueries(path string, options Options) ([]Query, error) {
	layout := layouts.Of(path, options)
	if !layout.Markup { // A table keeps its own ids, whatever judgments stand beside them.
		queries, err := readQueryFile(layouts.Table, path, options)
		if err == nil || !layout.Judged {
			return queries, err
		}
	}
	return readQueryFile(layout, path, options)
}

func readQueryFile(layout layouts.Layout, path string, options Options) (queries []Query, err error) {
	texts := map[string]string{}
	found, err := layout.ReadQueries(path, options, func(q layouts.Query) error {
		if q.ID == "" {
			q.ID = strconv.Itoa(len(queries) + 1)
		}
		earlier, repeated := texts[q.ID]
		if repeated && earlier != q.Text {
			return fmt.Errorf("the id %.40q is given to two queries; give each its own", q.ID)
		}
		if !repeated {
			texts[q.ID], queries = q.Text, append(queries, Query{ID: q.ID, Text: q.Text})
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(found.MayBeIDs) > 0:
		return nil, noQueryIDs(path, found)
	case !slices.ContainsFunc(queries, func(q Query) bool { return q.Text != "" }):
		return nil, fmt.Errorf("%s: holds no queries; check that it is the right file", path)
	}
	return queries, nil
}

func noQueryIDs(path string, found layouts.Found) error {
	return fmt.Errorf("%s: no column is known to hold the queries' ids, among %.40q; call it qid, or add one", path, found.MayBeIDs)
}
