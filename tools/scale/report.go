package main

import (
	"fmt"
	"runtime"
	"strings"

	"ddro/internal/table"
)

var lines = []struct {
	label, figure, format string
	target                float64 // the most that is allowed; 0 for none
}{
	{"Read the documents, processor s", "store", "%.1f", 0},
	{"Vocabulary, docids and trie, processor s", "docids", "%.1f", 0},
	{"BM25, processor s", "BM25", "%.1f", 0},
	{"Peak memory so far, GB", "BM25 memory", "%.2f", 8},
	{"Tokens and the starting model, processor s", "start", "%.1f", 0},
	{"Brief training, processor s", "train", "%.1f", 0},
	{"All of these, processor s", "prepare", "%.1f", 0},
	{"All of these, elapsed s", "elapsed", "%.1f", 0},
	{"Their peak memory, GB", "train memory", "%.2f", 0},
	{"The model's width", "width", "%.0f", 0},
	{"Dev MRR@10", "MRR", "%.3f", 0},
	{"Start, reopen and answer a query, s", "reopen", "%.2f", 2},
	{"Its peak memory, GB", "query memory", "%.2f", 0},
	{"Children of the trie's root", "root", "%.0f", 0},
	{"Tokens of the longest docid", "depth", "%.0f", 0},
	{"Median query at 10 beams, ms", "query ms", "%.2f", 0},
	{"Times that on the smallest corpus", "query ratio", "%.2f", 2},
}

func report(sizes []int, all []figures) table.Table {
	t := table.Table{
		Caption: fmt.Sprintf("Generated corpora of %d words a document, the tiny preset, %d threads", *length, runtime.GOMAXPROCS(0)),
		Header:  []string{"Documents"},
		Notes: []string{
			"Memory is resident, and includes the pages of mapped files. Files are read from the page cache.",
			fmt.Sprintf("The model is trained and asked about %d of the documents; its trie holds them all.", askedDocuments),
		},
	}
	if len(changes) > 0 {
		t.Notes = append(t.Notes, "Changed settings: "+strings.Join(changes, ", ")+".")
	}
	for i, f := range all {
		t.Header = append(t.Header, fmt.Sprint(sizes[i]))
		f["query ms"], f["query ratio"] = 1000*f["query"], f["query"]/all[0]["query"]
	}
	t.Header = append(t.Header, "Target")
	for _, line := range lines {
		cells, verdict := []string{line.label}, "met"
		for _, f := range all {
			cells = append(cells, fmt.Sprintf(line.format, f[line.figure]))
			if f[line.figure] > line.target {
				verdict = "missed"
			}
		}
		if line.target > 0 {
			cells = append(cells, fmt.Sprintf("at most %.0f: %s", line.target, verdict))
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}
