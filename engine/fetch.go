package engine

import (
	"context"
	"errors"
	"fmt"
)

// Fetched is a model or file that a setting names, and where it now lies.
type Fetched struct {
	Setting string `json:"setting"`
	Name    string `json:"name"`
	Path    string `json:"path"`
}

// Fetch puts every model and file that the settings name into the Hugging Face cache, so that a node
// without a network can train. It goes on past a failure, and returns what it got beside the error.
func (w *Workspace) Fetch(ctx context.Context, progress func(Progress)) (fetched []Fetched, failures error) {
	c := w.Config()
	for _, wanted := range []struct {
		setting, name string
		get           func(context.Context, string, reporter) (string, error)
	}{
		{"docid.encoder", c.Docid.Encoder, w.modelFolder},
		{"docid.embeddings", c.Docid.Embeddings, w.file},
		{"model.base", c.Model.Base, w.modelFolder},
		{"pseudo.generator", c.Pseudo.Generator, w.modelFolder},
		{"pseudo.file", c.Pseudo.File, w.file},
		{"ddro.triples", c.DDRO.Triples, w.file},
		{"ddro.teacher", teacherFile(c), w.file},
	} {
		if wanted.name == "" {
			continue
		}
		if path, err := wanted.get(ctx, wanted.name, progress); ctx.Err() != nil {
			return fetched, ctx.Err()
		} else if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", wanted.setting, err))
		} else {
			fetched = append(fetched, Fetched{wanted.setting, wanted.name, path})
		}
	}
	return fetched, failures
}
