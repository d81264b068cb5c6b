package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"ddro/engine/config"
	"ddro/engine/internal/prepared"
	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/search"
)

// This many models stay loaded when they are not in use: enough to compare two and keep a third.
const idleModels = 3

// A searcher is a run's best checkpoint, loaded.
type searcher struct {
	policy.Policy
	index    *search.Index
	docids   *prepared.Docids
	settings config.Config // as at loading, so only [model] is sure to be today's

	run, key string
	users    int
}

// models holds the searchers, the most lately used last.
type models struct {
	loading, mutex sync.Mutex
	loaded         []*searcher
}

// withModel calls use with the run's best checkpoint, which it loads if that has moved or is not yet loaded.
func (w *Workspace) withModel(ctx context.Context, r *run.Run, use func(*searcher) error) error {
	if r.Kind == run.External {
		return fmt.Errorf("%s is a run file: it has rankings for judged queries, and no model", r.Name)
	}
	var s *searcher
	err := r.LoadBest(func(best run.Checkpoint) (err error) {
		c := w.searchSettings(r)
		key := fmt.Sprint(r.Created.UnixNano(), best.Dir, c.Device, c.Precision, c.Model)
		s = w.models.take(key)
		if s != nil {
			return nil
		}
		w.models.loading.Lock()
		defer w.models.loading.Unlock()
		s = w.models.take(key)
		if s != nil {
			return nil
		}
		docids, err := w.docidsOf(ctx, r, nil)
		if err != nil {
			return err
		}
		model, err := w.loadModel(r, best.Dir, false)
		if err != nil {
			return err
		}
		s = &searcher{Policy: newPolicy(model, docids, c), index: w.index(docids), docids: docids, settings: c, run: r.ID, key: key, users: 1}
		w.models.mutex.Lock()
		defer w.models.mutex.Unlock()
		w.models.loaded = append(w.models.loaded, s)
		return nil
	})
	if err != nil {
		return err
	}
	defer w.models.give(s)
	return use(s)
}

func (m *models) take(key string) *searcher {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	at := slices.IndexFunc(m.loaded, func(s *searcher) bool { return s.key == key })
	if at < 0 {
		return nil
	}
	s := m.loaded[at]
	s.users++
	m.loaded = append(slices.Delete(m.loaded, at, at+1), s)
	return s
}

// give hands a searcher back, and frees the idle ones that are superseded or too many.
func (m *models) give(used *searcher) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	used.users--
	newer := map[string]bool{}
	for i, s := range slices.Backward(m.loaded) {
		if s.users == 0 && (newer[s.run] || len(newer) >= idleModels) {
			s.Model.Close()
			m.loaded = slices.Delete(m.loaded, i, i+1)
		}
		newer[s.run] = true
	}
}

func (m *models) close() {
	for _, s := range m.loaded {
		s.Model.Close()
	}
	m.loaded = nil
}
