package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"ddro/engine/config"
	"ddro/engine/hub"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/interchange"
	"ddro/engine/internal/prepared"
	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/text"
)

// A checkpoint is a model trained elsewhere, with the files that go with it, all read and checked.
type checkpoint struct {
	prepared.Docids // but for its table and trie, which wait for a corpus
	folder          string
	model           *t5.Model
	table           interchange.Table
	test            []interchange.TestQuery
	pins            []string // assignments
}

// readCheckpoint reads the small files first, so that a fault in one costs no download of the model.
// The caller closes the model.
func readCheckpoint(ctx context.Context, options ImportOptions) (k *checkpoint, err error) {
	download := reporter(options.Progress).Download
	for _, name := range []*string{&options.Docids, &options.TestSet} {
		if *name == "" {
			continue
		}
		*name, err = hub.File(ctx, *name, download)
		if err != nil {
			return nil, err
		}
	}
	k = &checkpoint{}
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
	k.Vocabulary = shape.Vocabulary
	k.FirstCode, k.Codes = k.table.Codes(shape.Vocabulary)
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
	reporter(options.Progress).Task("loading the model", 0)(0)
	k.model, err = t5.Load(k.folder, t5.Options{Device: tensor.CPU, Precision: tensor.Float32, Trainable: true})
	return k, err
}

// pin chooses the settings of the authors' evaluation on MS MARCO, or those that ddro exported.
func (k *checkpoint) pin() error {
	k.pins = []string{
		"precision=fp32", "model.scoring=vocabulary", "model.output_scaling=auto", "model.input_tokens=64",
		"docid.unique=false", "search.length_penalty=1", "docid.kind=tu", "search.beams=15",
	}
	if k.Codes > 0 {
		k.pins = append(k.pins, "docid.kind=pq", "search.beams=80")
	}
	exported, err := readExported(k.folder)
	k.pins = append(k.pins, exported.Settings...)
	return err
}

func (k *checkpoint) settings(beneath config.Config, set []string) (config.Config, error) {
	return beneath.With(slices.Concat(k.pins, set)...)
}

func (k *checkpoint) decode(table interchange.Table) interchange.TestSet {
	return interchange.Decode(k.test, table, k.Tokenizer.Decode)
}

// modelDigest identifies the content of a Hugging Face folder's config, weights and tokenizer.
func modelDigest(cacheDir, dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	var digests []any
	for _, entry := range entries {
		if name := entry.Name(); err == nil && modelFile.MatchString(name) {
			var digest string
			digest, err = cache.Digest(cacheDir, filepath.Join(dir, name))
			digests = append(digests, name, digest)
		}
	}
	return cache.Key(digests...), err
}

var modelFile = regexp.MustCompile(`^((config|tokenizer|added_tokens)\.json|spiece\.model|model.*\.safetensors|pytorch_model.*\.bin)$`)
