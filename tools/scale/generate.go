package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"ddro/engine/corpus"
)

const (
	distinctWords = 1_000_000
	distinctSites = 50_000
	// Every size has queries for this many documents, so that the same brief training suits them all.
	askedDocuments = 200
)

var queriesADocument = map[string]int{corpus.Train: 10, corpus.Dev: 1, corpus.Test: 1}

// spell gives each rank a word of its own, the commonest being the shortest.
func spell(rank uint64) string {
	const consonants, vowels = "bdfghklmnprstvz", "aeiou"
	var word []byte
	for rank++; rank > 0; rank = (rank - 1) / 75 {
		syllable := (rank - 1) % 75
		word = append(word, consonants[syllable/5], vowels[syllable%5])
	}
	return string(word)
}

// generate writes a collection in the BEIR layout. Its words follow Zipf's law; those of titles, which are
// also the ends of the URLs, leave out the commonest.
func generate(dir string, documents, wordsADocument int) (err error) {
	if err := os.MkdirAll(filepath.Join(dir, "qrels"), 0o777); err != nil {
		return err
	}
	files := map[string]*bufio.Writer{}
	for _, name := range []string{"corpus.jsonl", "queries.jsonl", "qrels/train.tsv", "qrels/dev.tsv", "qrels/test.tsv"} {
		file, failure := os.Create(filepath.Join(dir, name))
		if failure != nil {
			return failure
		}
		files[name] = bufio.NewWriterSize(file, 1<<20)
		defer func() { err = errors.Join(err, files[name].Flush(), file.Close()) }()
	}
	random := rand.New(rand.NewPCG(0, 0))
	prose, topics := rand.NewZipf(random, 1.1, 2.7, distinctWords-1), rand.NewZipf(random, 1.1, 100, distinctWords-101)
	sites := rand.NewZipf(random, 1.1, 1, distinctSites-1)
	words := make([]string, distinctWords)
	for rank := range words {
		words[rank] = spell(uint64(rank))
	}

	text := make([]string, wordsADocument)
	for doc := range documents {
		title := make([]string, 2+random.IntN(4))
		for i := range title {
			title[i] = words[100+topics.Uint64()]
		}
		for i := range text {
			text[i] = words[prose.Uint64()]
		}
		url := fmt.Sprintf("https://www.%s.example/%s/%s", words[100+sites.Uint64()], words[100+random.IntN(50)], strings.Join(title, "-"))
		fmt.Fprintf(files["corpus.jsonl"], `{"_id": "d%d", "title": %q, "url": %q, "text": "%s"}`+"\n", doc, strings.Join(title, " "), url, strings.Join(text, " "))
		if doc*askedDocuments%documents >= askedDocuments {
			continue
		}
		for _, split := range []string{corpus.Train, corpus.Dev, corpus.Test} {
			for i := range queriesADocument[split] {
				id, query := fmt.Sprintf("%s-%d-%d", split, doc, i), append(corpus.SampleSpan(text, random), title[0], title[1+random.IntN(len(title)-1)])
				fmt.Fprintf(files["queries.jsonl"], `{"_id": %q, "text": %q}`+"\n", id, strings.Join(query, " "))
				fmt.Fprintf(files["qrels/"+split+".tsv"], "%s\td%d\t1\n", id, doc)
			}
		}
	}
	return nil
}
