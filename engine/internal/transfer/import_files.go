package transfer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ddro/engine/config"
	"ddro/engine/exchange"
	"ddro/engine/hub"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/prepared"
	"ddro/engine/t5"
	"ddro/engine/text"
)

// A Checkpoint is a model trained elsewhere, with the files that go with it, all read and checked.
type Checkpoint struct {
	prepared.Docids // but for its table and trie, which wait for a corpus
	options         exchange.ImportOptions
	folder          string
	model           *t5.Model
	table           interchange.Table
	test            []interchange.TestQuery
	pins            []string // assignments
}

// ReadCheckpoint reads the small files first, so that a fault in one costs no download of the model.
// The caller closes it.
func ReadCheckpoint(ctx context.Context, options exchange.ImportOptions) (k *Checkpoint, err error) {
	download := options.Progress.Download
	for _, name := range []*string{&options.Docids, &options.TestSet} {
		if *name == "" {
			continue
		}
		*name, err = hub.File(ctx, *name, download)
		if err != nil {
			return nil, err
		}
	}
	k = &Checkpoint{options: options}
	k.folder, err = hub.Model(ctx, options.Source, download)
	if err != nil {
		return nil, err
	}
	shape, err := t5.ReadConfig(k.folder)
	if err != nil {
		return nil, err
	}
	if options.Docids == "" {
		options.Docids = filepath.Join(k.folder, exportedTable)
		if _, err := os.Stat(options.Docids); err != nil {
			return nil, fmt.Errorf("%s has no %s: name the checkpoint's docid table with --docids", options.Source, exportedTable)
		}
	}
	k.table, err = interchange.ReadTable(options.Docids, shape.Vocabulary)
	if err != nil {
		return nil, err
	}
	if err := k.describeTokens(shape.Vocabulary); err != nil {
		return nil, err
	}
	k.Tokenizer, err = text.Load(k.folder)
	if err != nil {
		return nil, err
	}
	if size := k.Tokenizer.Size(); size > shape.Vocabulary {
		return nil, fmt.Errorf("%s: the tokenizer has %d tokens, and the model only %d", options.Source, size, shape.Vocabulary)
	}
	if options.TestSet != "" {
		k.test, err = interchange.ReadTestSet(options.TestSet, shape.Vocabulary)
		if err != nil {
			return nil, err
		}
		if set := k.decode(k.table); set.Unanswerable == len(k.test) {
			return nil, fmt.Errorf("%s asks for no document of %s: its query_id looks like %.40q, and the table's ids like %.40q",
				options.TestSet, options.Docids, k.test[0].Doc, k.table.Doc(0))
		}
	}
	if err := k.pin(); err != nil {
		return nil, err
	}
	options.Progress.Begin("loading the model")
	k.model, err = t5.Load(k.folder, fullPrecision)
	return k, err
}

// describeTokens takes the kind of docid and its tokens' labels from a folder that ddro exported, or
// else makes what it can of the table.
func (k *Checkpoint) describeTokens(vocabulary int) error {
	exported, err := prepared.ReadManifest(k.folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	k.Manifest = prepared.Manifest{Kind: exported.Kind, Vocabulary: vocabulary, FirstLabel: exported.FirstLabel, Labels: exported.Labels}
	k.FirstCode, k.Codes = k.table.Codes(vocabulary)
	return nil
}

// Close frees the model. It may be called again.
func (k *Checkpoint) Close() {
	if k.model != nil {
		k.model.Close()
		k.model = nil
	}
}

// pin chooses the settings of the authors' evaluation on MS MARCO, or those that ddro exported.
func (k *Checkpoint) pin() error {
	k.pins = []string{
		"precision=fp32", "model.scoring=vocabulary", "model.output_scaling=auto", "model.input_tokens=64",
		"docid.unique=false", "search.length_penalty=1", "docid.kind=" + k.Scheme(), "search.beams=15",
	}
	if k.Codes > 0 {
		k.pins = append(k.pins, "search.beams=80")
	}
	exported, err := readExported(k.folder)
	k.pins = append(k.pins, exported.Settings...)
	return err
}

func (k *Checkpoint) settings(beneath config.Config) (config.Config, error) {
	return beneath.With(slices.Concat(k.pins, k.options.Set)...)
}

func (k *Checkpoint) decode(table interchange.Table) interchange.TestSet {
	return interchange.Decode(k.test, table, k.Tokenizer.Decode)
}
