package hub

import (
	"context"
	"maps"
	"sync"
)

// Pins hold names to commits, so that work which is resumed days later reads the same files.
type Pins struct {
	// Commits are by name, as in models/google-t5/t5-small@main. It must not be nil. A name is added when it is first fetched.
	Commits map[string]string
	// Save is given all the commits whenever one is added.
	Save func(commits map[string]string) error
	// AsCached takes a new name at the commit that the cache has for it, if any, without asking the hub.
	AsCached bool

	mutex sync.Mutex
}

type pinsKey struct{}

// WithPins returns a context under which Model, Encoder and File obey the pins, and add to them.
func WithPins(ctx context.Context, pins *Pins) context.Context {
	return context.WithValue(ctx, pinsKey{}, pins)
}

// pinned calls fetch with the client's revision replaced by its pin, or else pins the commit that fetch gets.
func (c *client) pinned(ctx context.Context, fetch func() (snapshot, error)) (snapshot, error) {
	pins, ok := ctx.Value(pinsKey{}).(*Pins)
	if !ok || c.repo.isCommit() {
		return fetch()
	}
	pins.mutex.Lock()
	defer pins.mutex.Unlock()
	name := c.repo.kind + "/" + c.repo.name + "@" + c.repo.revision
	commit, known := pins.Commits[name]
	if !known && pins.AsCached {
		commit = c.cached().commit
	}
	if commitHash.MatchString(commit) {
		c.repo.revision = commit
	}
	s, err := fetch()
	if err != nil || known {
		return s, err
	}
	pins.Commits[name] = s.commit
	return s, pins.Save(maps.Clone(pins.Commits))
}
