package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/prepared"
	"ddro/engine/run"
)

// importedCollection is the folder, in a workspace that an import made, that stands in for a corpus.
const importedCollection = "prepared/collection"

const noTextCaveat = "This workspace has docids and no documents, and its dev and test are both the imported test set."

// textless reports whether the documents are only the docids of an imported table.
func (w *Workspace) textless() bool { return w.Config().Data.Path == importedCollection }

func importCheckpoint(ctx context.Context, dir, name string, options ImportOptions) (imported Imported, err error) {
	open := func() (*Workspace, error) { return Open(dir, Options{Set: options.Set, Progress: options.Progress}) }
	w, err := open()
	fresh := errors.Is(err, ErrNoWorkspace)
	if fresh && options.TestSet == "" {
		return imported, fmt.Errorf("%w; or give a test set with --test-set, and the import makes one", err)
	} else if err != nil && !fresh {
		return imported, err
	}
	defer func() {
		if w != nil {
			err = errors.Join(err, w.Close())
		}
	}()
	k, err := readCheckpoint(ctx, options)
	if err != nil {
		return imported, err
	}
	if fresh {
		err = k.makeWorkspace(dir, name, options.Set)
		if err == nil {
			w, err = open()
		}
	}
	var r *run.Run
	var notes []string
	if err == nil {
		r, notes, err = w.addCheckpoint(k, name, options)
	}
	k.model.Close()
	if err != nil {
		return imported, err
	}
	imported = w.imported(r, notes)
	imported.Workspace = fresh
	return imported, w.scoreImport(ctx, r, k, &imported, options.Progress)
}

// makeWorkspace writes a collection of the table's docids and the test set's queries, and a ddro.toml for it.
func (k *checkpoint) makeWorkspace(dir, name string, set []string) error {
	c, err := config.Preset("paper")
	if err == nil {
		c, err = k.settings(c, set)
	}
	if err != nil {
		return err
	}
	c.Data, c.DDRO.Reference = config.Data{Path: importedCollection}, name // whose docids are then today's
	test := k.decode(k.table)
	files := test.Collection(k.table, k.Spell)
	files[prepared.InputsFile] = prepared.Inputs(test.Inputs).Bytes()
	folder := filepath.Join(dir, importedCollection)
	if _, err := os.Stat(folder); err == nil {
		return fmt.Errorf("%s exists, with no %s beside it: delete it, or import into another folder", folder, configFile)
	}
	if err := prepared.Stage(folder, func(staging string) error { return prepared.WriteFiles(staging, files) }); err != nil {
		return err
	}
	return config.Write(filepath.Join(dir, configFile), c)
}

// addCheckpoint copies the model, and stores its table in the corpus's order.
func (w *Workspace) addCheckpoint(k *checkpoint, name string, options ImportOptions) (*run.Run, []string, error) {
	c, err := k.settings(w.Config(), options.Set)
	if err != nil {
		return nil, nil, err
	}
	aligned, err := k.table.Align(interchange.NewIDs(w.corpus))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", cmp.Or(options.Docids, exportedTable), err)
	}
	k.Table = aligned.Table
	k.Inputs, err = w.givenInputs(k)
	if err != nil {
		return nil, nil, err
	}
	var rows bytes.Buffer
	weights, err := modelDigest(w.cache(), k.folder)
	err = errors.Join(err, k.Table.Write(&rows))
	if err != nil {
		return nil, nil, err
	}
	files := map[string][]byte{}
	if len(k.Inputs) > 0 {
		files[prepared.InputsFile] = k.Inputs.Bytes()
	}
	key := cache.Key(w.corpus.Fingerprint().Documents, weights, rows.String(), string(files[prepared.InputsFile]))
	m := run.Manifest{Name: name, Kind: run.Imported, Docids: "imported-" + key[:8], Settings: c}
	m.Settings.Model.Base = options.Source
	if err := prepared.Write(w.path("prepared", m.Docids), k.Manifest, k.Table, k.Tokenizer, files); err != nil {
		return nil, nil, err
	}
	hash := cache.Key(key, name, c.Assignments("precision", "search", "model.scoring", "model.output_scaling", "model.input_tokens"))[:8]
	r, err := w.catalog.Adopt(m, hash, func(r *run.Run) error {
		turn, err := r.Begin()
		if err != nil {
			return err
		}
		err = turn.Save(0, true, func(dir string) error { return cmp.Or(k.model.Save(dir), k.Tokenizer.Save(dir)) })
		return errors.Join(err, turn.Close())
	})
	return r, describeAlignment(aligned), err
}

// givenInputs are the test set's tokens, and those of the set that made the workspace, as far as this
// checkpoint's tokenizer reads them the same way.
func (w *Workspace) givenInputs(k *checkpoint) (prepared.Inputs, error) {
	inputs := prepared.Inputs{}
	if w.textless() {
		stored, err := prepared.ReadInputs(w.path(importedCollection), math.MaxInt32)
		if err != nil {
			return nil, err
		}
		for query, input := range stored {
			if int(slices.Max(input)) < k.Vocabulary && strings.HasPrefix(query, strings.TrimSpace(k.Tokenizer.Decode(input))) {
				inputs[query] = input
			}
		}
	}
	maps.Copy(inputs, k.decode(k.table).Inputs)
	return inputs, nil
}

func describeAlignment(a interchange.Aligned) (notes []string) {
	if n := len(a.Lacking); n > 0 {
		notes = append(notes, fmt.Sprintf("The table has no docid for %d of the %d documents, such as %q. They share the placeholder <pad>, "+
			"which the model was never taught, and queries for them still count.", n, a.Table.Len(), a.Lacking[0]))
	}
	if n := len(a.Extra); n > 0 {
		notes = append(notes, fmt.Sprintf("%d of the table's rows, such as %q, match no document and were left out. "+
			"With fewer rivals, scores are not comparable with those on the whole table.", n, a.Extra[0]))
	}
	return notes
}
