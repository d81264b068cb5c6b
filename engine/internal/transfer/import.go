package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/exchange"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
	"ddro/eval"
)

// IsRunFile reports whether a source is a file, and not a checkpoint's folder or hub name.
func IsRunFile(source string) bool {
	if workdir.OnHub(source) {
		return strings.Count(source, "/") > 3
	}
	info, err := os.Stat(source)
	return err == nil && !info.IsDir()
}

var (
	notInName   = regexp.MustCompile(`[^\pL\pN_.+-]+`)
	runFileName = regexp.MustCompile(`(?i)\.(run|trec|res|txt|tsv|csv|jsonl?|parquet|xlsx|gz)$`)
)

// reserved reports whether a name is BM25's, or one that a trained run may be given. An import may take any
// other system's name, and then stands in for it.
func reserved(name string) bool {
	return catalog.IsTrainedLabel(name) || name == retriever.BM25
}

// Checked gives the options with the run's name filled in, or says what is wrong with them.
func Checked(o exchange.ImportOptions) (exchange.ImportOptions, error) {
	_, err := os.Stat(o.Source)
	switch {
	case err != nil && !workdir.OnHub(o.Source) && runFileName.MatchString(o.Source): // It is not to be asked of the hub.
		return o, fmt.Errorf("%s: %w", o.Source, errors.Unwrap(err))
	case reserved(o.Name):
		return o, fmt.Errorf("%q is a name that ddro gives to its own runs: choose another", o.Name)
	case notInName.MatchString(o.Name) || strings.IndexAny(o.Name, ".-") == 0 || len(o.Name) > catalog.LongestLabel:
		return o, fmt.Errorf("%q cannot name a run: use up to %d letters, digits and _.+-, and start with a letter or digit", o.Name, catalog.LongestLabel)
	case IsRunFile(o.Source) && (o.Docids != "" || o.TestSet != ""):
		return o, fmt.Errorf("%s is a file, and a docid table or test set goes with a checkpoint: name the folder that holds config.json", o.Source)
	case !IsRunFile(o.Source) && o.Split != "":
		return o, fmt.Errorf("--split goes with a run file, and %s is none", o.Source)
	case o.Name != "":
		return o, nil
	}
	source, err := filepath.Abs(o.Source)
	name := filepath.Base(source)
	if IsRunFile(o.Source) {
		name = strings.TrimSuffix(name, ".gz")
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	name = strings.Trim(notInName.ReplaceAllString(name, "-"), ".-")
	name = strings.ToValidUTF8(name[:min(len(name), catalog.LongestLabel)], "")
	if reserved(name) {
		name = "imported-" + name
	}
	o.Name = cmp.Or(name, "imported")
	return o, err
}

// An Importer adds runs to one workspace.
type Importer struct {
	Dir      workdir.Dir
	Corpus   *corpus.Corpus
	Catalog  *catalog.Catalog
	Settings config.Config // today's
}

func (im Importer) imported(r *run.Run, notes []string) exchange.Imported {
	imported := exchange.Imported{Run: im.Catalog.Label(r), ID: r.ID, Kind: r.Kind, Notes: append([]string{}, notes...)}
	imported.Systems = []eval.System{}
	runs, _ := im.Catalog.Runs()
	for _, other := range runs {
		if other.Name == r.Name && other.ID != r.ID {
			imported.Notes = append(imported.Notes, fmt.Sprintf("%s was imported under the same name, which means the newer run; the other goes by its ID.", other.ID))
		}
	}
	return imported
}
