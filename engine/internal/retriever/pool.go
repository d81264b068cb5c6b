package retriever

import (
	"slices"
	"sync"

	"ddro/engine/internal/prepared"
	"ddro/engine/policy"
	"ddro/engine/search"
)

// This many models stay loaded when they are not in use: enough to compare two and keep a third.
const idleModels = 3

// A loaded is a run's checkpoint in memory.
type loaded struct {
	policy.Policy
	docids *prepared.Docids
	index  *search.Index

	run, key string
	users    int
}

// A Pool keeps the models that were used last. It is safe for concurrent use.
type Pool struct {
	loading sync.Mutex // held while a model is read, so that two callers do not both read it
	mutex   sync.Mutex
	models  []*loaded // the most lately used last
}

// acquire gives the model of this key, first loading it if need be. The caller must release it.
func (p *Pool) acquire(key string, load func() (*loaded, error)) (*loaded, error) {
	if l := p.find(key); l != nil {
		return l, nil
	}
	p.loading.Lock()
	defer p.loading.Unlock()
	if l := p.find(key); l != nil {
		return l, nil
	}
	l, err := load()
	if err != nil {
		return nil, err
	}
	l.key, l.users = key, 1
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.models = append(p.models, l)
	return l, nil
}

func (p *Pool) find(key string) *loaded {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	at := slices.IndexFunc(p.models, func(l *loaded) bool { return l.key == key })
	if at < 0 {
		return nil
	}
	l := p.models[at]
	l.users++
	p.models = append(slices.Delete(p.models, at, at+1), l)
	return l
}

// release hands a model back, and frees the idle ones that are superseded or too many.
func (p *Pool) release(used *loaded) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	used.users--
	newer := map[string]bool{} // the runs of the models that were used later than the one in hand
	for i, l := range slices.Backward(p.models) {
		if l.users == 0 && (newer[l.run] || len(newer) >= idleModels) {
			l.Model.Close()
			p.models = slices.Delete(p.models, i, i+1)
		}
		newer[l.run] = true
	}
}

// unload frees a run's models, but for those in use.
func (p *Pool) unload(run string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i, l := range slices.Backward(p.models) {
		if l.run == run && l.users == 0 {
			l.Model.Close()
			p.models = slices.Delete(p.models, i, i+1)
		}
	}
}

// Close frees every model. None may be in use.
func (p *Pool) Close() {
	for _, l := range p.models {
		l.Model.Close()
	}
	p.models = nil
}
