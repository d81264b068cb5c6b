package feedback

import (
	"errors"
	"io/fs"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/changes"
	"ddro/engine/internal/workdir"
)

// Follow gives the entries' documents the ids that they have today. A file may have been renamed, and ids
// that are row numbers move with every row that is inserted. An entry whose document is gone keeps its ids,
// and names that one as Removed.
func Follow(entries []diagnosis.Feedback, dir workdir.Dir, c *corpus.Corpus) error {
	today, moves := c.Fingerprint().Documents, map[string]map[string]string{}
	for i, e := range entries {
		if e.Documents == "" || e.Documents == today {
			continue
		}
		if moves[e.Documents] == nil {
			moved, err := movedSince(e.Documents, dir, c)
			if err != nil {
				return err
			}
			moves[e.Documents] = moved
		}
		entries[i] = following(e, moves[e.Documents], today)
	}
	return nil
}

// movedSince gives today's id for each earlier one that differs, and "" for a document that was removed.
func movedSince(documents string, dir workdir.Dir, c *corpus.Corpus) (map[string]string, error) {
	moved := map[string]string{}
	record, err := changes.Load(dir, documents)
	if errors.Is(err, fs.ErrNotExist) { // as when the file comes from another workspace
		return moved, nil
	} else if err != nil {
		return nil, err
	}
	changed := changes.Between(record, c)
	for _, id := range changed.Removed {
		moved[id] = ""
	}
	for doc := range c.Len() {
		if former := changed.Former(doc); former != "" && former != c.ID(doc) {
			moved[former] = c.ID(doc)
		}
	}
	return moved, nil
}

func following(e diagnosis.Feedback, moved map[string]string, today string) diagnosis.Feedback {
	now := func(id string) string {
		if to, differs := moved[id]; differs {
			return to
		}
		return id
	}
	for _, id := range []string{e.Doc, e.Over} {
		if id != "" && now(id) == "" {
			e.Removed = id
			return e
		}
	}
	e.Doc, e.Over, e.Displaced, e.Documents = now(e.Doc), now(e.Over), now(e.Displaced), today
	return e
}
