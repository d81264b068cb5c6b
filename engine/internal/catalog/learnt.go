package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"

	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/migrate"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// A learntFile holds wordings under prepared/. It is named by its content, so runs share it.
type learntFile struct {
	name string
	data []byte
}

func newLearntFile(wordings corpus.Wordings) learntFile {
	data := wordings.Bytes()
	return learntFile{learntName(data), data}
}

func learntName(data []byte) string { return "learnt-" + cache.Key(string(data)) + ".txt" }

func (f learntFile) store(dir workdir.Dir) error {
	if stat(dir.Prepared(f.name)) != nil {
		return nil
	}
	if err := os.MkdirAll(dir.Prepared(""), 0o777); err != nil {
		return err
	}
	return prepared.WriteFiles(dir.Prepared(""), map[string][]byte{f.name: f.data})
}

// wordings gives those of a run's own training queries. They are not certain if the run has no record
// of them, and its training queries are no longer in the collection.
func (c *Catalog) wordings(r *run.Run) (learnt corpus.Wordings, certain bool, err error) {
	if r.Learnt != "" {
		learnt, err = c.learnt.Get(r.Learnt, func() (corpus.Wordings, error) {
			path := c.dir.Prepared(r.Learnt)
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			if learntName(data) != r.Learnt {
				return nil, fmt.Errorf("%s, which says what %s was trained on, is damaged: restore it, or delete it", path, r.ID)
			}
			return corpus.ParseWordings(data)
		})
		if !errors.Is(err, fs.ErrNotExist) {
			return learnt, true, err
		}
	}
	learnt, certain = migrate.Learnt(r, c.corpus)
	return learnt, certain, nil
}

// TrainingCorpus is the corpus with just the training queries that a run was made to learn.
func (c *Catalog) TrainingCorpus(r *run.Run) (*corpus.Corpus, error) {
	learnt, _, err := c.wordings(r)
	return c.corpus.TrainingOn(learnt), err
}

// Learnt is what some runs were trained on.
type Learnt struct {
	Wordings corpus.Wordings
	// Uncertain holds the runs whose wordings could only be guessed.
	Uncertain []*run.Run
}

// Learnt gathers the wordings of some runs, and of those that they started from.
func (c *Catalog) Learnt(runs ...*run.Run) (Learnt, error) {
	all, l := Learnt{Wordings: corpus.Wordings{}}, c.recent()
	seen, certainOf := map[string]bool{}, map[[2]string]bool{}
	for _, r := range runs {
		for r != nil && (r.Kind.TrainedHere() || r.Kind == run.Taught) && !seen[r.ID] {
			seen[r.ID] = true
			record := [2]string{r.Learnt, r.Data.Train}
			if _, merged := certainOf[record]; !merged {
				wordings, certain, err := c.wordings(r)
				if err != nil {
					return all, err
				}
				maps.Copy(all.Wordings, wordings)
				certainOf[record] = certain
			}
			if !certainOf[record] {
				all.Uncertain = append(all.Uncertain, r)
			}
			parent, _ := run.CutLast(r.Parent)
			r = l.withID(parent)
		}
	}
	return all, nil
}
