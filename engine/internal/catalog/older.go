package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"ddro/engine/internal/changes"
	"ddro/engine/internal/migrate"
	"ddro/engine/run"
)

// open reads a run, and migrates it if it is of format 1.
func (c *Catalog) open(dir string) (*run.Run, error) {
	r, err := run.Open(dir)
	if err != nil || r.Format == run.ManifestFormat {
		return r, err
	}
	old, err := migrate.ReadRun(c.dir, r)
	if err != nil {
		return nil, fmt.Errorf("migrating %s: %w", dir, err)
	}
	r.Manifest = old.Manifest
	if c.rekey(r, old) {
		// What cannot be stored, as in a read-only workspace, is migrated again at the next opening.
		_ = c.store(r, old)
	}
	return r, nil
}

// rekey gives a run its keys. It reports false if a file that the run was made with is absent or has
// changed. The run then has no key, and stays in format 1 on the disk in case that file comes back.
func (c *Catalog) rekey(r *run.Run, old migrate.Run) bool {
	if !r.Kind.TrainedHere() {
		r.Key = adoptedKey(r.Manifest, strings.TrimPrefix(r.ID, r.Name+"-"))
		return true
	}
	if !old.SameFiles {
		return false
	}
	identified, err := c.identify(r.Manifest, &listing{})
	if err == nil {
		r.Manifest = identified
	}
	return err == nil
}

// store writes the manifest last, so that after a kill all is done again. A run whose training queries
// are not today's stays in format 1, so that its wordings can be recorded if they come back.
func (c *Catalog) store(r *run.Run, old migrate.Run) error {
	if !c.Outdated(r) {
		if err := changes.Store(c.dir, c.corpus); err != nil {
			return err
		}
	}
	if !r.Kind.TrainedHere() {
		return r.Rewrite()
	}
	generated := generatedName(r.Data.Documents, r.Settings.Pseudo, r.Inputs[generatorKey])
	if generated != old.Generated {
		err := os.Rename(c.dir.Prepared(old.Generated), c.dir.Prepared(generated))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	wordings, certain := migrate.Learnt(r, c.corpus)
	if !certain {
		return nil
	}
	file := newLearntFile(wordings)
	if err := file.store(c.dir); err != nil {
		return err
	}
	r.Learnt = file.name
	return r.Rewrite()
}
