package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// layout is the files of a collection, by absolute path.
type layout struct {
	documents, queries, qrels []string
	textFolder                string // set where each file under it is one document
	notes                     []string
}

func discover(source Source) (layout, error) {
	var files layout
	if source.Path == "" {
		return files, errors.New("no collection is named; set data.path to its folder or corpus file")
	}
	path, isFolder, err := locate(source.Path, "data.path")
	if err != nil {
		return files, err
	}
	folder := path
	if !isFolder {
		folder = filepath.Dir(path)
	}
	beside, err := list(folder)
	if err != nil && isFolder {
		return files, err
	}
	beside = slices.DeleteFunc(beside, func(other string) bool { return other == path })

	files.qrels, err = find(source.Qrels, "data.qrels", beside, isQrels)
	if err != nil {
		return files, err
	}
	files.queries, err = find(source.Queries, "data.queries", beside, isQueries)
	if err != nil {
		return files, err
	}
	if len(files.qrels) == 0 && source.Queries == "" {
		files.queries = keep(files.queries, isRecords) // with no qrels, questions.txt is a document
	}
	switch {
	case len(files.qrels) == 0 && len(files.queries) > 0:
		return files, fmt.Errorf("%s has no qrels beside it to say which documents answer the queries; "+
			"add qrels.tsv, set data.qrels, or take the queries away to use pseudo-queries", files.queries[0])
	case len(files.qrels) > 0 && len(files.queries) == 0:
		return files, fmt.Errorf("%s has no queries to go with it; add queries.jsonl or queries.tsv, or set data.queries", files.qrels[0])
	case isFolder:
		return files, files.findDocuments(folder)
	}
	files.documents = []string{path}
	return files, nil
}

func locate(path, setting string) (absolute string, isFolder bool, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, fmt.Errorf("%s: %w; check %s", path, fs.ErrNotExist, setting)
	}
	if err != nil {
		return "", false, err
	}
	absolute, err = filepath.Abs(path)
	return absolute, info.IsDir(), err
}

// list returns a folder's visible entries, without any .gz that stands beside its unpacked copy.
func list(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		_, unpacked := slices.BinarySearch(paths, strings.TrimSuffix(path, ".gz"))
		if !isHidden(entry.Name()) && !unpacked {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// find returns the files in one role: those that the setting names, or else those named for the role.
func find(override, setting string, beside []string, named func(string) bool) ([]string, error) {
	if override == "" {
		return filesNamed(beside, named)
	}
	path, isFolder, err := locate(override, setting)
	if err != nil || !isFolder {
		return []string{path}, err
	}
	inside, err := list(path)
	if err != nil {
		return nil, err
	}
	found, err := filesNamed(inside, named)
	if len(found) == 0 {
		found = keep(inside, isJudgingFile)
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%s holds no file that can be read; check %s", path, setting)
	}
	return found, err
}

// filesNamed returns the files named for a role, and those in a folder that is.
func filesNamed(paths []string, named func(string) bool) ([]string, error) {
	var found []string
	for _, path := range keep(paths, named) {
		inside := []string{path}
		if isFolder(path) {
			var err error
			inside, err = list(path)
			if err != nil {
				return nil, err
			}
		}
		found = append(found, keep(inside, isJudgingFile)...)
	}
	return found, nil
}

// findDocuments takes, in this order: files named as a corpus; a folder so named beside
// the qrels; text and Markdown files at any depth; the only file of records.
func (l *layout) findDocuments(folder string) error {
	entries, err := list(folder)
	if err != nil {
		return err
	}
	entries = keep(entries, l.unclaimed)
	tables := keep(entries, isRecords)
	if named := keep(tables, isCorpus); len(named) > 0 {
		return l.takeShards(folder, named)
	}
	if named := keep(keep(entries, isCorpus), isFolder); len(named) == 1 && len(l.qrels) > 0 {
		return l.findDocuments(named[0])
	}
	texts, err := textFiles(folder)
	if err != nil {
		return err
	}
	texts = keep(texts, l.unclaimed)
	if len(tables) > 0 && !slices.ContainsFunc(texts, func(path string) bool { return !isAboutTheData(path) }) {
		return l.takeShards(folder, tables)
	}
	if len(texts) == 0 {
		return fmt.Errorf("%s holds no documents; expected corpus.jsonl, a CSV or TSV file, or .txt or .md files", folder)
	}
	l.textFolder, l.documents = folder, texts
	if len(tables) > 0 {
		l.notes = append(l.notes, fmt.Sprintf("Not read: %s. If the documents are there, set data.path to that file.", baseNames(tables)))
	}
	return nil
}

func (l *layout) unclaimed(path string) bool {
	return !slices.Contains(l.queries, path) && !slices.Contains(l.qrels, path)
}

// takeShards accepts several files only if their names differ in numbers alone.
func (l *layout) takeShards(folder string, paths []string) error {
	for _, path := range paths {
		if !slices.Equal(nameWords(path), nameWords(paths[0])) || extension(path) != extension(paths[0]) {
			return fmt.Errorf("%s: the documents could be in any of %s; set data.path to one of them", folder, baseNames(paths))
		}
	}
	l.documents = paths
	return nil
}

func keep(paths []string, wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !wanted(path) })
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
