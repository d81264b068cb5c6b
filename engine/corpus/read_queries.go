package corpus

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"ddro/engine/corpus/internal/layouts"
	"ddro/eval"
)

// queryTexts holds the queries files' texts.
type queryTexts struct {
	bySplit  map[string]map[string]string // by the split that a file is named for, or "", and then by id
	numbered bool                         // a file has no ids, so its queries were numbered from 1
	topics   []string                     // the ids, in order, if there is one file and it is in markup
}

func readQueries(files inventory, options Options, report *Report) (queryTexts, error) {
	texts := queryTexts{bySplit: map[string]map[string]string{}}
	options.Columns = Columns{}
	plainer := func(a, b string) int { return len(nameWords(a)) - len(nameWords(b)) }
	for _, path := range slices.SortedStableFunc(slices.Values(files.queries), plainer) { // An id's first text is kept.
		name, layout, count := files.splitOf(path), layouts.Of(path, options), 0
		if !layout.Markup {
			layout = layouts.Table // The qrels overrule any judgments beside the queries.
		}
		known, isFirstFile := texts.bySplit[name], texts.bySplit[name] == nil
		if isFirstFile {
			known = map[string]string{}
			texts.bySplit[name] = known
		}
		found, err := layout.ReadQueries(path, options, func(q layouts.Query) error {
			count++
			if q.ID == "" {
				q.ID, texts.numbered = strconv.Itoa(count), true
			}
			if layout.Markup && len(files.queries) == 1 && q.Text != "" {
				texts.topics = append(texts.topics, q.ID)
			}
			if earlier, repeated := known[q.ID]; !repeated {
				known[q.ID] = q.Text
			} else if isFirstFile || earlier != q.Text { // MS MARCO's dev repeats its dev.small.
				report.DuplicateQueryIDs.add("%q at %s", q.ID, place(path, q.Line))
			}
			return nil
		})
		if err == nil && len(found.MayBeIDs) > 0 {
			err = noQueryIDs(path, found)
		}
		if err != nil {
			return texts, err
		}
		report.Files = append(report.Files, File{"queries", path, found.Form})
	}
	return texts, nil
}

// of returns the texts, by id, that a split's qrels may mean. Other splits' files count too, unless
// ids start again in each file.
func (t *queryTexts) of(split string, qrels eval.Qrels, report *Report) (map[string]string, error) {
	if _, judged := qrels["0"]; judged && t.numbered {
		return nil, errors.New("it judges query 0, but queries with no ids are numbered from 1; give the queries a column of ids")
	}
	t.numberByPlace(qrels, report)
	all, restartsAt := map[string]string{}, ""
	for _, name := range fileSplits {
		for id, text := range t.bySplit[name] {
			if all[id] == "" {
				all[id] = text
			} else if text != "" && text != all[id] && (restartsAt == "" || id < restartsAt) {
				restartsAt = id
			}
		}
	}
	switch {
	case restartsAt == "":
		return all, nil
	case t.bySplit[split] != nil:
		return t.bySplit[split], nil
	case t.bySplit[""] != nil:
		return t.bySplit[""], nil
	}
	return nil, fmt.Errorf("the queries files give the id %q to different queries, and none is named for the split of these qrels; "+
		"put the same one of train, dev and test in both names", restartsAt)
}

// numberByPlace serves Cranfield, whose qrels count its 225 queries from 1, while their ids run to 365.
func (t *queryTexts) numberByPlace(qrels eval.Qrels, report *Report) {
	if len(t.topics) != len(qrels) {
		return
	}
	name := slices.Collect(maps.Keys(t.bySplit))[0]
	byPlace, moved := map[string]string{}, false
	for i, id := range t.topics {
		place := strconv.Itoa(i + 1)
		if qrels[place] == nil {
			return
		}
		byPlace[place], moved = t.bySplit[name][id], moved || qrels[id] == nil
	}
	if moved {
		t.bySplit[name], t.topics = byPlace, nil
		report.note("The qrels number the queries by their places in the file, so the queries have those numbers as ids.")
	}
}
