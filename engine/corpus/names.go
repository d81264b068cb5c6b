package corpus

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"ddro/internal/textfile"
)

func plainName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, textfile.Extension(path))
}

// shardSuffix matches the end of Hugging Face's train-00000-of-00002-8a9f3c.
var shardSuffix = regexp.MustCompile(`-\d+-of-(\d+)(-[0-9a-f]+)?$`)

// stem is a file's name in lower case, short of a known extension.
func stem(path string) string {
	if isTable(path) || isText(path) {
		return strings.TrimSuffix(plainName(path), textfile.Extension(path))
	}
	return plainName(path)
}

// humps matches the joints of testQueries.
var humps = regexp.MustCompile(`(\p{Ll}{2})(\p{Lu})`)

// nameWords returns the words of a file's stem, short of a shard's number.
func nameWords(path string) []string {
	name := shardSuffix.ReplaceAllString(stem(humps.ReplaceAllString(filepath.Base(path), "$1 $2")), "")
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
}

func hasWord(path string, words ...string) bool {
	return slices.ContainsFunc(nameWords(path), func(word string) bool { return slices.Contains(words, word) })
}

// isHidden covers the lock files of office programs the backups of editors, and Spark's mark of a finished job.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") || name == "__MACOSX" || name == "_SUCCESS"
}

// isTextTable reports whether a file is JSON, CSV or TSV, by its name.
func isTextTable(path string) bool {
	return hasExtension(path, ".jsonl", ".ndjson", ".json", ".csv", ".tsv")
}

func isTable(path string) bool { return isTextTable(path) || hasExtension(path, ".parquet", ".xlsx") }

var textExtensions = []string{".txt", ".md", ".markdown"}

func isText(path string) bool { return hasExtension(path, textExtensions...) }

func isAboutTheData(path string) bool {
	return hasWord(plainName(path), "readme", "license", "licence", "notice", "changelog", "citation")
}

// isMetadata covers what Hugging Face's libraries save beside the data.
func isMetadata(path string) bool {
	return slices.Contains([]string{"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json"}, plainName(path))
}

// hasUsualType reports whether the file's type is one in which queries or qrels usually come.
func hasUsualType(path string) bool {
	bare := hasExtension(path, "", ".txt", ".trec", ".qrels", ".qrel", ".queries", ".train", ".dev", ".test")
	return (isTextTable(path) || bare) && !isAboutTheData(path) && !isFolder(path)
}

// mayHoldData is wider, for names such as CISI.REL and topics.301-350.
func mayHoldData(path string) bool {
	other := hasExtension(path, ".md", ".markdown", ".pdf", ".html", ".png", ".jpg", ".py", ".sh", ".ipynb", ".bak",
		".zip", ".tar", ".tgz", ".bz2", ".xz", ".pkl", ".npy", ".arrow", ".dtd", ".ids")
	return !other && !isAboutTheData(path) && !isMetadata(path) && !isFolder(path)
}

func isQrels(path string) bool { return hasWord(path, "qrels", "qrel", "judgments", "judgements") }

func isQueries(path string) bool {
	return hasWord(path, "queries", "topics", "questions") && !isQrels(path)
}

// mayBeQrels is wider than isQrels, for names such as cranqrel and CISI.REL.
func mayBeQrels(path string) bool {
	return isQrels(path) || hasExtension(path, ".rel") || strings.Contains(plainName(path), "qrel") || hasWord(path, "rels")
}

// mayBeQueries is wider than isQueries, for names such as query.text and cran.qry.
func mayBeQueries(path string) bool {
	return (isQueries(path) || hasWord(path, "query", "qry", "topic")) && !mayBeQrels(path)
}

// isCorpus goes by the last word, so that msmarco-docs is one and msmarco-docs-lookup is not.
func isCorpus(path string) bool {
	words := nameWords(path)
	return len(words) > 0 && slices.Contains([]string{"corpus", "docs", "documents", "collection", "passages"}, words[len(words)-1])
}

// splitOf returns the split that a file's name mentions last, or else the one that its folder is named, or "".
func (f *inventory) splitOf(path string) string {
	for _, word := range slices.Backward(nameWords(path)) {
		if name := splitCalled(word); name != "" {
			return name
		}
	}
	if parent := filepath.Dir(path); isUnder(f.folder, parent) {
		return splitCalled(plainName(parent))
	}
	return ""
}

func splitCalled(word string) string {
	switch strings.TrimSuffix(strings.TrimPrefix(word, "doc"), "set") { // MS MARCO has doctrain, and Robust04 a testset.
	case "train", "training":
		return Train
	case "dev", "development", "val", "valid", "validation":
		return Dev
	case "test", "testing":
		return Test
	}
	return ""
}

func isSplitFolder(path string) bool { return splitCalled(plainName(path)) != "" && isFolder(path) }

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
