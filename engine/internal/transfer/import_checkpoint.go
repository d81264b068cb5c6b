package transfer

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
	"ddro/engine/exchange"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/models"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// NoTextCaveat goes with every figure of a workspace that an import made.
const NoTextCaveat = "This workspace has docids and no documents, and its dev and test are both the imported test set."

// MakeWorkspace writes a collection of the table's docids and the test set's queries, and a ddro.toml for it.
func (k *Checkpoint) MakeWorkspace(dir string) error {
	c, err := config.Preset("paper")
	if err == nil {
		c, err = k.settings(c)
	}
	if err != nil {
		return err
	}
	c.Data = config.Data{Path: workdir.ImportedCollection}
	c.DDRO.Reference = k.options.Name // whose docids are then today's
	test := k.decode(k.table)
	files := test.Collection(k.table, k.Spell)
	files[prepared.InputsFile] = prepared.Inputs(test.Inputs).Bytes()
	folder := filepath.Join(dir, workdir.ImportedCollection)
	if _, err := os.Stat(folder); err == nil {
		return fmt.Errorf("%s exists, with no %s beside it: delete it, or import into another folder", folder, workdir.SettingsFile)
	}
	if err := prepared.Stage(folder, func(staging string) error { return prepared.WriteFiles(staging, files) }); err != nil {
		return err
	}
	return config.Write(filepath.Join(dir, workdir.SettingsFile), c)
}

// Checkpoint adds a checkpoint as a run, closes it, and scores the run's model, which modelOf gives.
func (im Importer) Checkpoint(ctx context.Context, k *Checkpoint, modelOf func(*run.Run) *retriever.Model) (exchange.Imported, error) {
	r, notes, err := im.addCheckpoint(k)
	scaled := k.model.ScaleOutput
	k.Close()
	if err != nil {
		return exchange.Imported{}, err
	}
	imported := im.imported(r, notes)
	err = im.score(ctx, modelOf(r), k, scaled, &imported)
	return imported, err
}

// addCheckpoint copies the model, and stores its table in the corpus's order.
func (im Importer) addCheckpoint(k *Checkpoint) (*run.Run, []string, error) {
	name, options := k.options.Name, k.options
	c, err := k.settings(im.Settings)
	if err != nil {
		return nil, nil, err
	}
	aligned, err := k.table.Align(interchange.NewIDs(im.Corpus))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", cmp.Or(options.Docids, exportedTable), err)
	}
	k.Table = aligned.Table
	k.Inputs, err = im.givenInputs(k)
	if err != nil {
		return nil, nil, err
	}
	var rows bytes.Buffer
	weights, err := models.Digest(im.Dir.Cache(), k.folder)
	err = errors.Join(err, k.Table.Write(&rows))
	if err != nil {
		return nil, nil, err
	}
	files := map[string][]byte{}
	if len(k.Inputs) > 0 {
		files[prepared.InputsFile] = k.Inputs.Bytes()
	}
	key := cache.Key(im.Corpus.Fingerprint().Documents, weights, rows.String(), string(files[prepared.InputsFile]))
	m := run.Manifest{Name: name, Kind: run.Imported, Docids: "imported-" + key[:8], Settings: c}
	m.Settings.Model.Base = options.Source
	if err := prepared.Write(im.Dir.Prepared(m.Docids), k.Manifest, k.Table, k.Tokenizer, files); err != nil {
		return nil, nil, err
	}
	hash := cache.Key(key, name, c.Assignments("precision", "search", "model.scoring", "model.output_scaling", "model.input_tokens"))[:8]
	r, err := im.Catalog.Adopt(m, hash, func(r *run.Run) error {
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
func (im Importer) givenInputs(k *Checkpoint) (prepared.Inputs, error) {
	inputs := prepared.Inputs{}
	if workdir.Textless(im.Settings) {
		stored, err := prepared.ReadInputs(im.Dir.Path(workdir.ImportedCollection), math.MaxInt32)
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
