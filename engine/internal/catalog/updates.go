package catalog

import (
	"maps"
	"os"
	"time"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/run"
)

// An update is a run that carries an older one over to today's documents. It has the older one's kind
// and settings, and takes its name once it is done.

// identifyUpdate keys an update apart from the run that training afresh would make.
func identifyUpdate(m run.Manifest) run.Manifest {
	m.Key, m.DocidsKey = cache.Key(m.Key, m.Updates), ""
	return m
}

// learntByUpdate holds what the older run learnt too, so that the older one may be removed.
func (c *Catalog) learntByUpdate(old *run.Run) (learntFile, error) {
	learnt, err := c.Learnt(old)
	maps.Copy(learnt.Wordings, corpus.WordingsOf(c.corpus.Split(corpus.Train)))
	return newLearntFile(learnt.Wordings), err
}

// SFTOn finds the SFT run of some settings that was trained afresh on the documents of a fingerprint. It gives nil if there is none.
func (c *Catalog) SFTOn(documents string, s config.Config) *run.Run {
	for _, r := range c.list().runs {
		if r.Kind == run.SFT && r.Updates == "" && r.Data.Documents == documents && len(differences(r.Manifest, s)) == 0 {
			return r
		}
	}
	return nil
}

// Successor gives the ID of the newest finished update that descends from a run, or else the ID itself.
func (c *Catalog) Successor(id string) string {
	descendants, newest := map[string]bool{id: true}, id
	for _, r := range c.list().runs {
		if descendants[r.Updates] && r.State() == run.Done {
			descendants[r.ID] = true
			if !c.Outdated(r) {
				newest = r.ID
			}
		}
	}
	return newest
}

// Relabel has every process name the runs afresh, as it must when an update has finished.
func (c *Catalog) Relabel() error {
	defer c.Forget()
	return os.Chtimes(c.dir.Runs(), time.Time{}, time.Now())
}
