package corpus

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

func plainName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
}

func extension(path string) string { return filepath.Ext(plainName(path)) }

// nameWords returns the runs of letters in a file's name, short of a known extension.
func nameWords(path string) []string {
	name := plainName(path)
	if isRecords(path) || isText(path) {
		name = strings.TrimSuffix(name, extension(path))
	}
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
}

func hasWord(path string, words ...string) bool {
	return slices.ContainsFunc(nameWords(path), func(word string) bool { return slices.Contains(words, word) })
}

// isHidden covers the lock files of office programs and the backups of editors.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") || name == "__MACOSX"
}

func isRecords(path string) bool {
	return slices.Contains([]string{".jsonl", ".ndjson", ".json", ".csv", ".tsv"}, extension(path))
}

var textExtensions = []string{".txt", ".md", ".markdown"}

func isText(path string) bool { return slices.Contains(textExtensions, extension(path)) }

func isAboutTheData(path string) bool {
	return hasWord(path, "readme", "license", "licence", "notice", "changelog", "citation")
}

// isJudgingFile reports whether the file's type is one in which queries or qrels come.
func isJudgingFile(path string) bool {
	bare := []string{"", ".txt", ".trec", ".qrels", ".qrel", ".queries", ".train", ".dev", ".test"}
	return (isRecords(path) || slices.Contains(bare, extension(path))) && !isAboutTheData(path) && !isFolder(path)
}

func isQrels(path string) bool { return hasWord(path, "qrels", "qrel", "judgments", "judgements") }

func isQueries(path string) bool {
	return hasWord(path, "queries", "topics", "questions") && !isQrels(path)
}

// isCorpus goes by the last word, so that msmarco-docs is one and msmarco-docs-lookup is not.
func isCorpus(path string) bool {
	words := nameWords(path)
	return len(words) > 0 && slices.Contains([]string{"corpus", "docs", "documents", "collection", "passages"}, words[len(words)-1])
}

// splitOf returns the split that a file's name mentions last, or "".
func splitOf(path string) string {
	for _, word := range slices.Backward(nameWords(path)) {
		switch strings.TrimPrefix(word, "doc") { // MS MARCO has doctrain and docdev
		case "train", "training":
			return Train
		case "dev", "development", "val", "valid", "validation":
			return Dev
		case "test", "testing":
			return Test
		}
	}
	return ""
}

func baseNames(paths []string) string {
	var names []string
	for _, path := range paths[:min(len(paths), 5)] {
		names = append(names, filepath.Base(path))
	}
	if len(paths) > len(names) {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-len(names)))
	}
	return strings.Join(names, ", ")
}

func place(path string, line int) string { return fmt.Sprintf("%s:%d", filepath.Base(path), line) }
