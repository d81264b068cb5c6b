package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// A row is one piece of work, which several sides do.
type row struct {
	name          string
	work, scoring string
	beams         int
	penalty       float64
	queries       int     // that are asked one by one
	target        float64 // times the fastest peer; 0 where the peer does other work
}

var rows = []row{
	{"query-10-vocabulary", workQuery, "vocabulary", 10, 0, 20, 3},
	{"query-10-vocabulary-penalty", workQuery, "vocabulary", 10, 1, 20, 3},
	{"query-100-vocabulary", workQuery, "vocabulary", 100, 0, 5, 8},
	{"query-100-vocabulary-penalty", workQuery, "vocabulary", 100, 1, 5, 8},
	{"query-10-trie", workQuery, "trie", 10, 0, 20, 3},
	{"query-10-trie-penalty", workQuery, "trie", 10, 1, 20, 3},
	{"query-100-trie", workQuery, "trie", 100, 0, 10, 8},
	{"query-100-trie-penalty", workQuery, "trie", 100, 1, 10, 8},
	{"evaluate-trie", workEvaluate, "trie", 10, 0, 0, 3},
	{"sft-vocabulary", workSFT, "vocabulary", 0, 0, 0, 1.3},
	{"ddro-vocabulary", workDDRO, "vocabulary", 0, 0, 0, 3},
	{"sft-trie", workSFT, "trie", 0, 0, 0, 0},
	{"ddro-trie", workDDRO, "trie", 0, 0, 0, 0},
}

func (r row) trains() bool { return r.work == workSFT || r.work == workDDRO }

// A measurement is a row on one collection.
type measurement struct {
	row
	sides     []side // that have results
	results   map[side]result
	quality   map[side]float64 // MRR@10, of those that ranked all the searched queries
	agreement agreement        // nil if no peer did the same work
}

func (b *bench) measure(c *collection, r row) (measurement, error) {
	m := measurement{row: r, results: map[side]result{}, quality: map[side]float64{}}
	m.name = c.kind + "-" + r.name
	say("%s", m.name)
	for _, s := range b.sides(r) {
		do := b.peer
		if s.Engine == ours {
			do = b.do
		}
		got, err := do(c, r, s)
		if err != nil {
			return m, err
		}
		if len(got.Seconds) == 0 {
			continue
		}
		m.sides, m.results[s] = append(m.sides, s), got
		if len(got.Rankings) == len(c.searched) {
			m.quality[s] = mrr(c.searched, got.Rankings)
		}
		say("  %s: %s", s, m.spell(s))
	}
	m.agreement = m.agree()
	return m, nil
}

// prepare makes all that some rows' jobs need and keep.
func (b *bench) prepare(c *collection, chosen []row) error {
	for _, r := range chosen {
		for _, s := range b.sides(r) {
			if _, err := b.job(c, r, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// do has one side do a row.
func (b *bench) do(c *collection, r row, s side) (result, error) {
	j, err := b.job(c, r, s)
	if err != nil {
		return result{}, err
	}
	name := fmt.Sprint(c.kind, "-", r.name, "-", s)
	if b.profile != "" {
		j.Profile = b.profile + "-" + name + ".pprof"
	}
	return b.spawn(name, j)
}

func (b *bench) job(c *collection, r row, s side) (j job, err error) {
	j = job{
		side: s, Work: r.work, Docids: c.docids(), Scoring: r.scoring, Beams: r.beams, Penalty: r.penalty,
		Budget: b.budget.Seconds(), Least: b.least, BatchSize: b.batch, Rate: 1e-5, Clip: 1, Beta: 0.4,
	}
	j.Weights, err = b.weights(c, r.scoring)
	if err != nil {
		return j, err
	}
	if r.trains() {
		j.Batches, err = b.batches(c, j)
		return j, err
	}
	for _, query := range c.searched {
		j.Queries = append(j.Queries, c.input(query))
	}
	if r.work == workQuery {
		j.Queries = j.Queries[:min(r.queries, len(j.Queries))]
		j.Least = len(j.Queries)
	}
	switch s.Engine {
	case transformers: // which would take a minute over them all
		j.Least = min(2, b.least)
	case onnxRuntime:
		j.Graphs, err = b.graphs(c, j)
	}
	return j, err
}

// peer gives a peer's result, which is kept with the weights. It is empty under -ours if there is none.
func (b *bench) peer(c *collection, r row, s side) (got result, err error) {
	if r.trains() { // it has one way to train, which stands beside both of ours
		r.scoring, r.name = "vocabulary", r.work+"-vocabulary"
	}
	path := filepath.Join(c.weights(r.scoring), fmt.Sprintf("%s-%s-%d-threads.json", r.name, s, b.threads))
	if b.skipPeer || b.measured[path] {
		if err := readJSON(path, &got); !errors.Is(err, fs.ErrNotExist) {
			return got, err
		}
		return got, nil
	}
	got, err = b.do(c, r, s)
	if err != nil {
		return got, err
	}
	b.measured[path] = true
	return got, writeJSON(path, got)
}
