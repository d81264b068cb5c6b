package corpus

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"ddro/engine/corpus/internal/layouts"
	"ddro/eval"
	"ddro/internal/tabular"
)

// inventory is the files of a collection, by absolute path.
type inventory struct {
	root, folder              string // the folder that the user named, and the one in it that holds the collection
	documents, queries, qrels []string
	examples                  []string // for splits that have no qrels, files that may hold queries with their judgments
	textFolder                string   // set where each file under it is one document
	notes                     []string
}

func discover(source Source) (inventory, error) {
	if source.Path == "" {
		return inventory{}, errors.New("no collection is named; set data.path to its folder or corpus file")
	}
	path, isFolder, err := locate(source.Path, "data.path")
	if err != nil {
		return inventory{}, err
	}
	folder := path
	if !isFolder {
		folder = filepath.Dir(path)
	}
	f := inventory{root: folder, folder: folder}
	beside, err := list(folder)
	if err != nil && isFolder {
		return f, err
	}
	beside = slices.DeleteFunc(beside, func(other string) bool { return other == path })
	if err := f.findJudging(source, beside); err != nil {
		return f, err
	}
	if isFolder {
		err = f.findDocuments(folder, source.Options)
	} else {
		f.documents = []string{path}
	}
	var nested nestedCollection
	if errors.As(err, &nested) {
		source.Path = nested.folder
		f, err = discover(source)
		f.root = folder
		return f, err
	}
	if err != nil {
		return f, err
	}
	switch {
	case len(f.qrels) > 0:
		f.findOtherSplits(beside)
	case len(f.documents) == 1 && len(f.examples) == 0 && holdsAllThree(f.documents[0]):
		f.queries, f.qrels = f.documents, f.documents
	default:
		f.findExamples(beside)
	}
	return f, nil
}

// holdsAllThree reports whether a workbook has sheets of queries and of qrels beside its documents.
func holdsAllThree(path string) bool {
	sheets := tabular.Sheets(path)
	return slices.ContainsFunc(sheets, layouts.IsQueriesSheet) && slices.ContainsFunc(sheets, eval.IsQrelsSheet)
}

// findJudging finds the queries and the qrels.
func (f *inventory) findJudging(source Source, beside []string) (err error) {
	f.qrels, err = find(source.Qrels, "data.qrels", beside, isQrels)
	if err != nil {
		return err
	}
	f.queries, err = find(source.Queries, "data.queries", beside, isQueries)
	if err != nil {
		return err
	}
	if len(f.qrels) == 0 || len(f.queries) == 0 {
		f.findUnusual(beside)
	}
	if len(f.qrels) > 0 && len(f.queries) == 0 {
		return fmt.Errorf("%s has no queries to go with it; add queries.jsonl or queries.tsv, or set data.queries", f.qrels[0])
	}
	if len(f.qrels) > 0 {
		f.qrels, f.queries = withoutSuperseded(f.qrels, betterQrels), withoutSuperseded(f.queries, betterQueries)
		return errors.Join(checkShards(f.qrels), checkShards(f.queries))
	}
	if source.Queries == "" {
		f.queries = keep(f.queries, isTextTable) // With no qrels, questions.txt is a document.
	}
	for _, path := range f.queries {
		options := Options{Encoding: source.Encoding}
		if !layouts.Of(path, options).Judged && source.Columns.Query == "" {
			return errNoQrels(path)
		}
	}
	f.examples, f.queries = f.queries, nil
	return nil
}

func errNoQrels(queries string) error {
	return fmt.Errorf("%s has no qrels beside it to say which documents answer the queries; "+
		"add qrels.tsv, set data.qrels, or take the queries away to use pseudo-queries", queries)
}

// findUnusual looks for queries or qrels under other names, of other types, or in a folder for each split.
// Since such a file may be something else, it counts only if both roles are then filled.
func (f *inventory) findUnusual(beside []string) {
	nearby := slices.Concat(beside, listAll(keep(beside, isSplitFolder)))
	queries, qrels := f.queries, f.qrels
	if len(qrels) == 0 {
		qrels = filesNamed(nearby, mayBeQrels, mayHoldData)
	}
	if len(queries) == 0 {
		queries = filesNamed(nearby, mayBeQueries, mayHoldData)
	}
	if len(queries) == 0 && len(qrels) > 0 {
		queries = keep(keep(beside, mayHoldData), layouts.IsTopics)
	}
	if len(qrels) == 0 && slices.ContainsFunc(queries, isTable) {
		// Hugging Face keeps a dataset's default part, which for MTEB is the qrels, in data/ or at the top.
		isDefault := func(path string) bool { return plainName(path) == "data" || plainName(path) == "default" }
		isBareSplit := func(path string) bool { return isTable(path) && len(nameWords(path)) <= 1 && f.splitOf(path) != "" }
		inside := listAll(keep(beside, isDefault))
		qrels = keep(slices.Concat(beside, inside, listAll(keep(inside, isSplitFolder))), isBareSplit)
		qrels = keep(qrels, layouts.HasQrelsHeader)
	}
	if len(queries) > 0 && len(qrels) > 0 {
		f.queries, f.qrels = queries, qrels
	}
}

// findExamples adds the documents' own tables and, beside a corpus, those that are named for a split.
func (f *inventory) findExamples(beside []string) {
	if f.textFolder != "" {
		return
	}
	own := keep(f.documents, isTable)
	if len(own) == 0 && len(f.documents) == 1 {
		own = f.documents
	}
	var named []string
	if f.splitOf(f.documents[0]) == "" {
		named = keep(beside, func(path string) bool { return isTable(path) && f.splitOf(path) != "" })
	}
	f.examples = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.examples, own, named))))
}

// findOtherSplits looks beside the qrels for the splits that they lack, such as Tevatron's train.jsonl.
func (f *inventory) findOtherSplits(beside []string) {
	judged := f.groupBySplit(f.qrels)
	if len(judged) == 1 && judged[""] != nil {
		return
	}
	f.examples = keep(keep(beside, f.unclaimed), func(path string) bool {
		return isTable(path) && !isFolder(path) && f.splitOf(path) != "" && judged[f.splitOf(path)] == nil
	})
}

// find returns the files in one role: those that the setting names, or else those named for the role.
func find(override, setting string, beside []string, named func(string) bool) ([]string, error) {
	if override == "" {
		for _, folder := range keep(keep(beside, named), isFolder) {
			if _, err := list(folder); err != nil {
				return nil, err
			}
		}
		return filesNamed(beside, named, hasUsualType), nil
	}
	path, isFolder, err := locate(override, setting)
	if err != nil || !isFolder {
		return []string{path}, err
	}
	inside, err := list(path)
	if err != nil {
		return nil, err
	}
	for _, found := range [][]string{filesNamed(inside, named, hasUsualType), keep(inside, hasUsualType), keep(inside, isTable)} {
		if len(found) > 0 {
			return found, nil
		}
	}
	return nil, fmt.Errorf("%s holds no file that can be read; check %s", path, setting)
}

// filesNamed returns the files of a readable type that are named for a role, or stand in a folder that is.
func filesNamed(paths []string, named, readable func(string) bool) (found []string) {
	for _, path := range keep(paths, named) {
		inside := listAll([]string{path})
		files := keep(append(inside, path), readable)
		if len(files) == 0 {
			files = keep(listAll(slices.Concat(keep(inside, isSplitFolder), keep(inside, named))), readable)
		}
		found = append(found, files...)
	}
	return found
}
