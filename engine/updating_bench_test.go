package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ddro/engine/corpus"
	"ddro/engine/train"
)

// BenchmarkUpdating trains on nine tenths of the collection in DDRO_COLLECTION, a folder with a
// corpus.jsonl, and adds the rest in four batches. It sets training afresh on the whole beside that.
func BenchmarkUpdating(b *testing.B) {
	const batches = 4
	data, dir, ctx := copyOfNamed(b, "DDRO_COLLECTION"), b.TempDir(), b.Context()
	file := filepath.Join(data, "corpus.jsonl")
	whole, err := os.ReadFile(file)
	orFail(b, err)
	lines := slices.Collect(strings.Lines(string(whole)))
	train.Random(0, "batches").Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	first := len(lines) * 9 / 10
	have := func(n int) { orFail(b, os.WriteFile(file, []byte(strings.Join(lines[:n], "")), 0o666)) }
	isNew := map[string]bool{}
	for _, line := range lines[first:] {
		var doc struct {
			ID string `json:"_id"`
		}
		orFail(b, json.Unmarshal([]byte(line), &doc))
		isNew[doc.ID] = true
	}
	// step does some work in the workspace, and logs its time and then ddro's figures on test.
	step := func(name string, work func(w *Workspace)) {
		var w *Workspace
		wall, cpu := timed(func() {
			w, err = Open(dir, Options{})
			orFail(b, err)
			work(w)
		})
		rankings, err := w.Rankings(ctx, "ddro", corpus.Test, nil)
		orFail(b, err)
		sets := map[bool][]corpus.Query{}
		for _, query := range w.corpus.Split(corpus.Test) {
			if best := query.Best(); len(best) > 0 {
				added := isNew[w.corpus.ID(best[0])]
				sets[added] = append(sets[added], query)
			}
		}
		b.Logf("%s: %.1f s, %.1f s of CPU; old: %s; new: %s", name, wall, cpu, firstAndMRR(w.corpus, sets[false], rankings), firstAndMRR(w.corpus, sets[true], rankings))
		orFail(b, w.Close())
	}
	afresh := func(w *Workspace) {
		runs, err := w.Pipeline()
		orFail(b, err)
		orFail(b, w.Training().Train(ctx, runs, nil))
	}

	have(first)
	_, err = Init(dir, InitOptions{Data: data})
	orFail(b, err)
	step("nine tenths", afresh)
	for batch := 1; batch <= batches; batch++ {
		have(first + (len(lines)-first)*batch/batches)
		step("update", func(w *Workspace) {
			runs, err := w.Updating().Plan()
			orFail(b, err)
			orFail(b, w.Training().Train(ctx, runs, nil))
			for _, r := range runs {
				_, err := w.Updating().Report(ctx, r.ID, corpus.Dev, nil)
				orFail(b, err)
			}
		})
	}
	step("afresh", afresh)
}
