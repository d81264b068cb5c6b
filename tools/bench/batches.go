package main

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"

	"ddro/engine/bm25"
	"ddro/engine/corpus"
	"ddro/engine/train"
)

const (
	negatives = 4
	// Length is grouped over this many batches, as by transformers' LengthGroupedSampler.
	groupedBatches = 50
	keptBatches    = 4
	firstQueries   = 2
)

// batches are a training row's data. For SFT, a list has one document.
type batches struct {
	First   []train.List   // a small one, on which the losses are compared
	Random  [][]train.List // ours, which pads nothing
	Grouped [][]train.List // the peer's: the same examples or pairs, by length
}

func (c *collection) example(query corpus.Query) train.List {
	return train.List{Input: c.input(query), Docs: []int32{int32(query.Best()[0])}, Grades: []int{1}}
}

// batches gives a row's batches, which are kept with its weights.
func (b *bench) batches(c *collection, j job) (made batches, err error) {
	path := filepath.Join(j.Weights, j.Work+"-batches.json")
	if readJSON(path, &made) == nil {
		return made, nil
	}
	j.Batches, err = c.draw(j.Work == workDDRO, j.BatchSize)
	if err != nil || j.Work == workSFT {
		return j.Batches, err
	}
	j.Work, j.side = workReference, b.usual()
	r, err := b.spawn(c.kind+"-"+j.Scoring+"-reference", j)
	if err != nil {
		return made, err
	}
	return r.Batches, writeJSON(path, r.Batches)
}

// draw samples all the training queries, not the studied ones alone, so that lengths are the collection's.
func (c *collection) draw(paired bool, size int) (made batches, err error) {
	index, err := bm25.Open(c.Corpus, c.cache(), bm25.Options{K1: 0.9, B: 0.4, Stemmer: "english"}, nil)
	if err != nil {
		return made, err
	}
	queries := size
	if paired {
		queries /= negatives
	}
	var lists, units []train.List // a unit is an example or a pair
	for i, query := range shuffled(c.Split(corpus.Train), "batches")[:queries*groupedBatches] {
		list := c.example(query)
		if paired {
			relevant := func(doc int) bool { return query.Grade(doc) > 0 }
			for _, doc := range index.Negatives(query.Text, negatives, relevant, train.Random(0, "negatives", i)) {
				list.Docs, list.Grades = append(list.Docs, int32(doc)), append(list.Grades, 0)
				units = append(units, train.List{Input: list.Input, Docs: []int32{list.Docs[0], int32(doc)}, Grades: []int{1, 0}})
			}
		} else {
			units = append(units, list)
		}
		lists = append(lists, list)
	}
	// Sorting by the docid too spares the peer more padding than its own sampler does.
	slices.SortStableFunc(units, func(a, b train.List) int {
		return cmp.Or(c.longestDocid(a)-c.longestDocid(b), len(a.Input)-len(b.Input))
	})
	return batches{First: lists[:firstQueries], Random: typical(lists, queries, c.packedSize), Grouped: typical(units, size, c.paddedSize)}, index.Close()
}

func (c *collection) longestDocid(list train.List) (longest int) {
	for _, doc := range list.Docs {
		longest = max(longest, len(c.table.Docid(int(doc))))
	}
	return longest
}

// With the head, a docid's token passes through about twice the weights that an input's does.
const docidWeight = 2

func (c *collection) paddedSize(batch []train.List) float64 {
	input, docid := 0, 0
	for _, list := range batch {
		input, docid = max(input, len(list.Input)), max(docid, c.longestDocid(list))
	}
	return float64(input + docidWeight*len(batch[0].Docs)*docid)
}

func (c *collection) packedSize(batch []train.List) (size float64) {
	for _, list := range batch {
		size += float64(len(list.Input))
		for _, doc := range list.Docs {
			size += float64(docidWeight * len(c.table.Docid(int(doc))))
		}
	}
	return size
}

// typical cuts lists into batches, and keeps those whose size is nearest the mean, the nearest first.
// There is time for a few steps, and these stand best for an epoch.
func typical(lists []train.List, length int, size func([]train.List) float64) [][]train.List {
	all, mean := slices.Collect(slices.Chunk(lists, length)), 0.0
	for _, batch := range all {
		mean += size(batch) / float64(len(all))
	}
	slices.SortStableFunc(all, func(a, b []train.List) int {
		return cmp.Compare(math.Abs(size(a)-mean), math.Abs(size(b)-mean))
	})
	return all[:keptBatches]
}
