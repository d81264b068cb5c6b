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
	"ddro/engine/internal/sizing"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
)

// InitOptions are those of Init.
type InitOptions struct {
	Data     string            // the collection; empty for the demo's
	Preset   string            // empty for tiny
	Set      []string          // assignments to write into the file
	Minutes  float64           // a budget for training all three runs; 0 for none
	Progress progress.Reporter // may be nil
}

// An InitReport says what Init found in the collection, and what it chose for it.
type InitReport struct {
	corpus.Report
	Plan sizing.Plan `json:"plan"`
}

// Lines gives it in sentences.
func (r InitReport) Lines() []string {
	lines := slices.Concat(r.Report.Lines(), r.Plan.Reasons)
	if r.Plan.Estimate != nil {
		lines = append(lines, fmt.Sprintf("The model is %d wide. %s", r.Plan.Settings.Model.Width, r.Plan.Estimate))
	}
	return lines
}

// Init checks the data and writes dir/ddro.toml, which must not exist. Relative paths in the options
// start at the current folder.
func Init(dir string, options InitOptions) (InitReport, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return InitReport{}, err
	}
	folder := workdir.Dir(dir)
	if _, err := os.Stat(folder.Settings()); err == nil {
		return InitReport{}, fmt.Errorf("%s exists already: edit it, or choose another folder", folder.Settings())
	}
	c, err := initialSettings(options)
	if err != nil {
		return InitReport{}, err
	}
	// Data inside the workspace goes with it when it is moved or copied.
	for _, path := range []*string{&c.Data.Path, &c.Data.Queries, &c.Data.Qrels} {
		if inside, err := filepath.Rel(dir, *path); err == nil && filepath.IsLocal(inside) {
			*path = inside
		}
	}
	_, missing := os.Stat(dir)
	report, err := writeSettings(folder, c, options)
	if err != nil && errors.Is(missing, fs.ErrNotExist) {
		_ = os.RemoveAll(dir) // it holds nothing but what was just begun
	}
	return report, err
}

// writeSettings reads the collection, and fits the settings that the options leave open to it.
func writeSettings(folder workdir.Dir, asked config.Config, options InitOptions) (report InitReport, err error) {
	collection, err := openCorpus(folder, asked.Data, false, options.Progress)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, collection.Close()) }()
	report.Report = collection.Report()
	report.Unused = collection.Unused(string(folder), folder.Cache())
	report.Plan, err = fitPreset(collection, asked, options.Set, options.Minutes)
	if err != nil {
		return report, err
	}
	c := report.Plan.Settings
	if usesOwnNegatives(collection, options.Set) {
		c.DDRO.NegativesFrom = config.FromTriples
		report.Notes = append(report.Notes, `The preference stage will use the collection's negatives: ddro.negatives_from is "triples".`)
	}
	return report, config.Write(folder.Settings(), c)
}

// fitPreset scales asked's preset to a collection. What the assignments name, and whatever else asked
// has changed, keeps the value that it has there.
func fitPreset(collection *corpus.Corpus, asked config.Config, set []string, minutes float64) (sizing.Plan, error) {
	preset, err := config.Preset(asked.Preset)
	if err != nil {
		return sizing.Plan{}, err
	}
	set = slices.Clone(set)
	for _, key := range config.Diff(preset, asked) {
		value, _ := asked.Get(key)
		set = append(set, key+"="+value)
	}
	return sizing.Fit(collection, sizing.Request{Preset: preset, Set: set, Minutes: minutes, Machine: sizing.Measure(asked)})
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
		&c.Data.Path, &c.Data.Queries, &c.Data.Qrels, &c.Docid.Encoder, &c.Docid.Embeddings, &c.Model.Base, &c.Model.Encoder,
		&c.Pseudo.Generator, &c.Pseudo.File, &c.DDRO.Triples, &c.DDRO.Teacher, &c.Dense.Encoder, &c.Rerank.Model,
	} {
		// What is not here is a hub name, or will be reported as missing under the name that was given.
		info, err := os.Stat(*path)
		isData := path == &c.Data.Path && *path != ""
		isSystem := path == &c.DDRO.Teacher && err == nil && (info.IsDir() || slices.Contains(Baselines(), strings.ToLower(*path)))
		if (err == nil || isData) && !isSystem {
			*path, err = filepath.Abs(*path)
			if err != nil {
				return c, err
			}
		}
	}
	return c, nil
}
