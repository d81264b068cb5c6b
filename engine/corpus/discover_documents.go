package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ddro/engine/corpus/internal/layouts"
)

// findDocuments takes, in this order: tables named as a corpus; a folder so named, beside qrels;
// files in TREC's or SMART's markup; text and Markdown files at any depth; the folder's other tables.
func (f *inventory) findDocuments(folder string, options Options) error {
	entries, err := list(folder)
	if err != nil {
		return err
	}
	entries = keep(entries, f.unclaimed)
	tables := keep(entries, func(path string) bool { return isTable(path) && !isMetadata(path) && !isFolder(path) })
	named := keep(entries, isCorpus)
	if found := preferText(keep(named, func(path string) bool { return slices.Contains(tables, path) })); len(found) > 0 {
		return f.takeShards(folder, found)
	}
	if found := keep(named, isFolder); len(found) == 1 && len(f.qrels) > 0 {
		return f.findDocuments(found[0], options)
	}
	if found := keep(named, func(path string) bool { return hasExtension(path, ".docs") }); len(found) > 0 {
		f.documents = found // NFCorpus has one for each split, and they overlap.
		return nil
	}
	all, err := walk(folder)
	if err != nil {
		return err
	}
	all = keep(all, f.unclaimed)
	texts := keep(all, isText)
	notes := keep(texts, not(isAboutTheData))
	if marked := markupFiles(all); len(marked) > 0 && max(len(marked), strays) >= len(notes) {
		f.documents = marked
		return nil
	}
	notes, tables = withoutStrayNotes(notes, all, options), withoutDescriptions(tables, all, options)
	isInside := func(path string) bool { return filepath.Dir(path) != folder }
	switch {
	case len(notes) == 1 && isCorpus(notes[0]) && hasExtension(notes[0], ".txt"):
		f.documents = notes // corpus.txt has a document a line.
		return nil
	case len(notes) == 0 && len(tables) > 0:
		return f.takeTables(folder, preferText(tables), options)
	case len(notes) == 0 && (slices.ContainsFunc(all, isTable) || !slices.ContainsFunc(texts, isInside)):
		return f.takeNested(folder, entries, all, options)
	}
	f.textFolder, f.documents = folder, texts
	if len(tables) > 0 {
		f.notes = append(f.notes, fmt.Sprintf("The documents are the text files. If they are in %s, set data.path to that file.", baseNames(tables)))
	}
	return nil
}

// strays is how many files of a kind, such as stopwords.txt or a data card, may stand beside a collection.
const strays = 3

// withoutStrayNotes drops a few text files if a table, or a corpus.txt among them, holds more documents.
func withoutStrayNotes(notes, all []string, options Options) []string {
	if len(notes) == 0 || len(notes) > strays {
		return notes
	}
	named := keep(notes, func(path string) bool { return isCorpus(path) && hasExtension(path, ".txt") })
	if len(named) == 1 && layouts.HoldsOver(len(notes), named[0], options) {
		return named
	}
	if aTableHoldsOver(len(notes), all, options) {
		return nil
	}
	return notes
}

// withoutDescriptions drops a few files such as metadata.json, if another table holds more documents.
func withoutDescriptions(tables, all []string, options Options) []string {
	if len(tables) > strays+1 || len(tables) > 1 && areShards(tables) {
		return tables
	}
	rest := keep(tables, not(layouts.IsDescription))
	if len(rest) < len(tables) && aTableHoldsOver(len(tables)-len(rest), all, options) {
		return rest
	}
	return tables
}

func aTableHoldsOver(n int, paths []string, options Options) bool {
	const tried = 20
	tables := keep(paths, isTable)
	return slices.ContainsFunc(tables[:min(len(tables), tried)], func(path string) bool { return layouts.HoldsOver(n, path, options) })
}

func (f *inventory) unclaimed(path string) bool {
	return !slices.Contains(f.queries, path) && !slices.Contains(f.qrels, path)
}

// preferText passes over Parquet files and workbooks where there is JSON, CSV or TSV.
func preferText(tables []string) []string {
	if text := keep(tables, isTextTable); len(text) > 0 {
		return text
	}
	return tables
}

// markupFiles opens all the files only if one of the first is in markup.
func markupFiles(paths []string) []string {
	const tried = 50
	paths = keep(paths, func(path string) bool { return !isTable(path) && !hasExtension(path, ".md") && !mayBeQueries(path) })
	paths = keep(paths, mayHoldData)
	if !slices.ContainsFunc(paths[:min(len(paths), tried)], layouts.IsMarkup) {
		return nil
	}
	return keep(paths, layouts.IsMarkup)
}

// takeTables takes the shards of one table. Among several, some may hold queries with their
// judgments: the documents are then in the one that mentions a corpus, or else in those themselves
// if they are the only tables or are named for splits.
func (f *inventory) takeTables(folder string, tables []string, options Options) error {
	errSeveral := f.takeShards(folder, tables)
	if errSeveral == nil {
		return nil
	}
	isJudged := func(path string) bool { return layouts.Of(path, options).Judged }
	judged := keep(tables, isJudged)
	if len(judged) == 0 {
		return errSeveral
	}
	corpus := keep(tables, func(path string) bool { return hasWord(path, "corpus", "psgs") && !slices.Contains(judged, path) })
	if len(corpus) > 0 {
		return f.takeShards(folder, corpus)
	}
	if len(judged) < len(tables) && !slices.ContainsFunc(judged, func(path string) bool { return f.splitOf(path) != "" }) {
		return errSeveral
	}
	bySplit, err := f.examplesBySplit(judged)
	for _, name := range fileSplits {
		f.documents = append(f.documents, bySplit[name]...)
	}
	if err != nil {
		return err
	}
	return checkShards(f.documents)
}

// takeShards accepts several files only if their names differ in numbers alone. In a folder of the
// corpus, they may differ in their splits too.
func (f *inventory) takeShards(folder string, paths []string) error {
	bySplit := isCorpus(folder) && folder != f.folder && !slices.ContainsFunc(paths, func(path string) bool { return f.splitOf(path) == "" })
	if !areShards(paths) && !bySplit {
		return fmt.Errorf("%s: the documents could be in any of %s; set data.path to one of them", folder, baseNames(paths))
	}
	f.documents = paths
	return checkShards(paths)
}

// belongsToWorkspace reports whether a folder is a workspace, or one of those that a workspace keeps its files in.
func belongsToWorkspace(folder string) bool {
	if slices.Contains([]string{"cache", "prepared", "runs"}, filepath.Base(folder)) {
		folder = filepath.Dir(folder)
	}
	_, err := os.Stat(filepath.Join(folder, "ddro.toml"))
	return err == nil
}

// A nestedCollection is the error for a folder whose collection stands in a folder inside it.
type nestedCollection struct{ folder string }

func (n nestedCollection) Error() string { return "the collection is in " + n.folder }

// takeNested looks in the one folder that holds tables: Hugging Face's data/, or an unpacked archive.
func (f *inventory) takeNested(folder string, entries, all []string, options Options) error {
	tablesIn := func(entry string) []string {
		return keep(all, func(path string) bool { return isTable(path) && !isMetadata(path) && isUnder(entry, path) })
	}
	holders := keep(entries, func(entry string) bool { return len(tablesIn(entry)) > 0 && !belongsToWorkspace(entry) })
	switch {
	case len(holders) > 0 && !slices.ContainsFunc(holders, not(isSplitFolder)):
		for _, holder := range holders {
			f.documents = append(f.documents, tablesIn(holder)...)
		}
		return nil
	case len(f.qrels) == 0 && slices.ContainsFunc(holders, isQueries):
		return errNoQrels(keep(holders, isQueries)[0])
	case len(holders) == 1 && len(f.qrels) == 0:
		return nestedCollection{holders[0]}
	case len(holders) == 1:
		return f.findDocuments(holders[0], options)
	case len(holders) > 1 && len(f.qrels) > 0:
		return fmt.Errorf("%s: the documents could be in any of the folders %s; set data.path to one of them, and data.queries and data.qrels to its own", folder, baseNames(holders))
	case len(holders) > 1:
		return fmt.Errorf("%s: the documents could be in any of the folders %s; set data.path to one of them", folder, baseNames(holders))
	case len(entries) > 0:
		return fmt.Errorf("%s holds no documents, only %s; expected corpus.jsonl, a table, or .txt or .md files. Unpack any archive first", folder, baseNames(entries))
	}
	return fmt.Errorf("%s holds no documents; expected corpus.jsonl, a table, or .txt or .md files", folder)
}
