package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"ddro/engine/tensor"
)

// A row is one comparison. Under `trie` ours computes at its best precision; the peer is always in fp32.
type row struct {
	name          string
	work, scoring string
	beams         int
	target        float64
}

var rows = []row{
	{"query-10-vocabulary", workQuery, "vocabulary", 10, 3},
	{"query-100-vocabulary", workQuery, "vocabulary", 100, 8},
	{"query-10-trie", workQuery, "trie", 10, 20},
	{"query-100-trie", workQuery, "trie", 100, 20},
	{"evaluate-trie", workEvaluate, "trie", 10, 20},
	{"sft-vocabulary", workSFT, "vocabulary", 0, 2},
	{"ddro-vocabulary", workDDRO, "vocabulary", 0, 3},
	{"sft-trie", workSFT, "trie", 0, 10},
	{"ddro-trie", workDDRO, "trie", 0, 10},
}

func (r row) trains() bool { return r.work == workSFT || r.work == workDDRO }

// A measurement is a row on one collection.
type measurement struct {
	row
	ours, peer result
	saved      bool // the peer's result is an earlier run's
	agreement  agreement
}

// Ours has this share of the peer's budget.
const ourShare = 0.3

func (b *bench) measure(c *collection, r row) (m measurement, err error) {
	m.row, m.name = r, c.kind+"-"+r.name
	j, err := b.job(c, r)
	if err != nil {
		return m, err
	}
	say("%s", m.name)
	m.peer, m.saved, err = b.peer(c, r)
	if err != nil {
		return m, err
	}
	j.Budget, j.Least = j.Budget*ourShare, max(j.Least, len(m.peer.Rankings))
	if b.profile != "" {
		j.Profile = b.profile + "-" + m.name + ".pprof"
	}
	m.ours, err = b.ours(m.name, j)
	if err != nil {
		return m, err
	}
	m.agreement, err = b.agree(c, m, j)
	return m, err
}

func (b *bench) job(c *collection, r row) (j job, err error) {
	j = job{
		Work: r.work, Docids: c.docids(), Scoring: r.scoring, BestPrecision: r.scoring == "trie", Beams: r.beams,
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
	for _, query := range c.studied {
		j.Queries = append(j.Queries, c.input(query))
	}
	return j, nil
}

// peer gives the peer's result, which is kept with the weights. It is empty under -ours if there is none.
func (b *bench) peer(c *collection, r row) (peer result, saved bool, err error) {
	if r.trains() { // it has one way to train, which serves for both of ours
		r.scoring, r.name = "vocabulary", r.work+"-vocabulary"
	}
	path := filepath.Join(c.dir, r.scoring, fmt.Sprintf("peer-%s-%d-threads.json", r.name, b.threads))
	if b.skipPeer || b.measured[path] {
		err = readJSON(path, &peer)
		if errors.Is(err, fs.ErrNotExist) {
			return peer, false, nil
		}
		return peer, b.skipPeer, err
	}
	j, err := b.job(c, r)
	if err != nil {
		return peer, false, err
	}
	peer, err = b.spawn(c.kind+"-"+r.name+"-peer", j, b.python, filepath.Join("tools", "bench", "peer.py"))
	if err != nil {
		return peer, false, fmt.Errorf("%w; DDRO_PYTHON must name a Python with tools/bench/requirements.txt, as under \"make bench\"", err)
	}
	if peer.Torch != tensor.Version() {
		return peer, false, fmt.Errorf("the peer has torch %s, and ours libtorch %s: install torch==%[2]s for %s", peer.Torch, tensor.Version(), b.python)
	}
	b.measured[path] = true
	return peer, false, writeJSON(path, peer)
}
