package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/workdir"
)

// InitOptions are those of Init.
type InitOptions struct {
	Data     string         // the collection; empty for the demo's
	Preset   string         // empty for tiny
	Set      []string       // assignments to write into the file
	Progress func(Progress) // may be nil
}

// Init checks the data and writes dir/ddro.toml, which must not exist. Relative paths in the options
// start at the current folder.
func Init(dir string, options InitOptions) (corpus.Report, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return corpus.Report{}, err
	}
	folder := workdir.Dir(dir)
	if _, err := os.Stat(folder.Settings()); err == nil {
		return corpus.Report{}, fmt.Errorf("%s exists already: edit it, or choose another folder", folder.Settings())
	}
	c, err := initialSettings(options)
	if err != nil {
		return corpus.Report{}, err
	}
	// Data inside the workspace goes with it when it is moved or copied.
	for _, path := range []*string{&c.Data.Path, &c.Data.Queries, &c.Data.Qrels} {
		if inside, err := filepath.Rel(dir, *path); err == nil && filepath.IsLocal(inside) {
			*path = inside
		}
	}
	_, missing := os.Stat(dir)
	collection, err := openCorpus(folder, c.Data, false, options.Progress)
	if err != nil {
		if errors.Is(missing, fs.ErrNotExist) {
			_ = os.RemoveAll(dir) // it holds nothing but what was just begun
		}
		return corpus.Report{}, err
	}
	report := collection.Report()
	report.Unused = collection.Unused(dir, folder.Cache())
	if usesOwnNegatives(collection, options.Set) {
		c.DDRO.NegativesFrom = config.FromTriples
		report.Notes = append(report.Notes, `The preference stage will use the collection's negatives: ddro.negatives_from is "triples".`)
	}
	return report, errors.Join(config.Write(folder.Settings(), c), collection.Close())
}

// usesOwnNegatives holds if most training queries come with negatives, and the user has named no other source.
func usesOwnNegatives(collection *corpus.Corpus, set []string) bool {
	named := slices.ContainsFunc(set, func(assignment string) bool { return strings.Contains(assignment, "negatives_from") })
	return !named && 2*collection.Report().Negatives > len(collection.Split(corpus.Train))
}

func initialSettings(options InitOptions) (config.Config, error) {
	c, err := config.Preset(cmp.Or(options.Preset, config.DefaultPreset))
	if err != nil {
		return c, err
	}
	c.Data.Path = options.Data
	c, err = c.With(options.Set...)
	if err != nil {
		return c, err
	}
	for _, path := range []*string{
		&c.Data.Path, &c.Data.Queries, &c.Data.Qrels, &c.Docid.Encoder, &c.Docid.Embeddings, &c.Model.Base,
		&c.Pseudo.Generator, &c.Pseudo.File, &c.DDRO.Triples, &c.DDRO.Teacher, &c.Dense.Encoder, &c.Rerank.Model,
	} {
		// What is not here is a hub name, or will be reported as missing under the name that was given.
		info, err := os.Stat(*path)
		isData := path == &c.Data.Path && *path != ""
		isSystem := path == &c.DDRO.Teacher && err == nil && (info.IsDir() || strings.EqualFold(*path, BM25))
		if (err == nil || isData) && !isSystem {
			*path, err = filepath.Abs(*path)
			if err != nil {
				return c, err
			}
		}
	}
	return c, nil
}
