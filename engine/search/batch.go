package search

import (
	"ddro/engine/config"
	"ddro/engine/progress"
)

// BatchOptions are those of a search for many queries at once.
type BatchOptions struct {
	K        int
	Beams    config.Beams      // 0 for those that an evaluation to depth K has
	Progress progress.Reporter // may be nil
}

// Candidates are some documents, by id, for a typed query.
type Candidates struct {
	Query string
	Docs  []string
}
