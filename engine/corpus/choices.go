package corpus

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"ddro/internal/textfile"
)

// A preference says that a file gives way to another beside it, whose name is its own with one part replaced.
type preference struct {
	part   *regexp.Regexp
	better string
}

// Some collections come with several versions of their qrels or queries. These are the ones that papers report.
var (
	betterQrels = []preference{
		{regexp.MustCompile(`\.dev\.tsv`), ".dev.small.tsv"}, // MS MARCO
		{regexp.MustCompile(`\.3-2-1\.`), ".2-1-0."},         // NFCorpus
		{regexp.MustCompile(`\.jsonl?$`), ".tsv"},            // MTEB has the same qrels in both
	}
	betterQueries = []preference{
		{regexp.MustCompile(`\.(all|nontopic-titles|vid-titles|vid-desc)\.queries`), ".titles.queries"}, // NFCorpus
	}
)

func withoutSuperseded(paths []string, preferences []preference) []string {
	return keep(paths, func(path string) bool {
		for _, p := range preferences {
			better := filepath.Join(filepath.Dir(path), p.part.ReplaceAllString(filepath.Base(path), p.better))
			if better != path && slices.Contains(paths, better) {
				return false
			}
		}
		return true
	})
}

// areShards reports whether the files' names differ in numbers alone.
func areShards(paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		return !slices.Equal(nameWords(path), nameWords(paths[0])) || textfile.Extension(path) != textfile.Extension(paths[0])
	})
}

// checkShards refuses files named as in train-00000-of-00003 if some of them are missing.
func checkShards(paths []string) error {
	series := func(path string) string {
		return filepath.Join(filepath.Dir(path), shardSuffix.ReplaceAllString(stem(path), "-of-$1"))
	}
	found := map[string]int{}
	for _, path := range paths {
		found[series(path)]++
	}
	for _, path := range paths {
		if suffix := shardSuffix.FindStringSubmatch(stem(path)); suffix != nil {
			if total, _ := strconv.Atoi(suffix[1]); found[series(path)] < total && !isTextTable(path) {
				return fmt.Errorf("%s is one of %d shards, but there are only %d; download the rest, or rename these", path, total, found[series(path)])
			}
		}
	}
	return nil
}

// groupBySplit files under "" those that are named for no split.
func (f *inventory) groupBySplit(paths []string) map[string][]string {
	bySplit := map[string][]string{}
	for _, path := range paths {
		bySplit[f.splitOf(path)] = append(bySplit[f.splitOf(path)], path)
	}
	return bySplit
}

// qrelsBySplit allows a split one file, or one series of Parquet shards. A lone file that is named for
// no split has that of the queries, as TREC's 2019qrels-pass.txt beside test2019-queries.tsv.
func (f *inventory) qrelsBySplit(report *Report) (map[string][]string, error) {
	bySplit := f.groupBySplit(f.qrels)
	if len(f.qrels) == 1 && bySplit[""] != nil && len(f.groupBySplit(f.queries)) == 1 {
		bySplit = map[string][]string{f.splitOf(f.queries[0]): f.qrels}
	}
	if len(bySplit) > 1 {
		for _, path := range bySplit[""] {
			report.note("%s was not read, since its name has none of train, dev and test.", path)
		}
		delete(bySplit, "")
	}
	for _, name := range fileSplits {
		paths := bySplit[name]
		switch {
		case len(paths) < 2:
		case areShards(paths) && hasExtension(paths[0], ".parquet") && filepath.Dir(paths[0]) == filepath.Dir(paths[len(paths)-1]):
		case name == "":
			return nil, fmt.Errorf("there are several qrels files (%s); put train, dev or test in their names, or set data.qrels to one", baseNames(paths))
		default:
			return nil, fmt.Errorf("%s and %s are both qrels for %s; move one away, or set data.qrels", paths[0], paths[1], name)
		}
	}
	return bySplit, nil
}

// examplesBySplit takes for each split the file with the plainest name, such as dev.json beside
// dev_unseen.json, or that file's shards.
func (f *inventory) examplesBySplit(paths []string) (map[string][]string, error) {
	bySplit := f.groupBySplit(paths)
	if len(bySplit) > 1 {
		delete(bySplit, "")
	}
	for _, name := range fileSplits {
		all := bySplit[name]
		plainest := keep(all, func(path string) bool {
			return !slices.ContainsFunc(all, func(other string) bool {
				return slices.ContainsFunc(nameWords(path), func(word string) bool { return !hasWord(other, word) })
			})
		})
		if len(all) > 0 && (len(plainest) == 0 || !areShards(plainest)) {
			return nil, fmt.Errorf("%s: the queries could be in any of %s; set data.path to one of them, or move the others away", f.folder, baseNames(all))
		}
		bySplit[name] = plainest
	}
	return bySplit, nil
}
