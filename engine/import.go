package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"ddro/engine/hub"
	"ddro/engine/internal/catalog"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
	"ddro/eval"
)

// ImportOptions are those of Import. Relative paths start at the current folder, and a file may be
// named on the hub, as hf://datasets/owner/name/path.
type ImportOptions struct {
	Source   string         // a checkpoint's folder or hub name, or a TREC run file
	Docids   string         // the checkpoint's docid table; empty for the docids.tsv in its folder
	TestSet  string         // queries in the authors' layout; may be empty
	Name     string         // of the run; empty to take the source's
	Set      []string       // assignments over the settings that an import pins
	Progress func(Progress) // may be nil
}

// Imported is what Import made, and how it scores.
type Imported struct {
	Run       string   `json:"run"` // its label
	ID        string   `json:"id"`
	Kind      run.Kind `json:"kind"`
	Workspace bool     `json:"made_workspace"`
	// Report has a checkpoint with and without output scaling, its own setting first.
	eval.Report
	Notes []string `json:"notes"`
}

// Import adds a checkpoint or a TREC run file to the workspace in dir, as a run. Where there is no
// workspace, a checkpoint, its docid table and a test set make one. Importing again changes nothing.
func Import(ctx context.Context, dir string, options ImportOptions) (Imported, error) {
	info, err := os.Stat(options.Source)
	isRunFile := err == nil && !info.IsDir() || workdir.OnHub(options.Source) && strings.Count(options.Source, "/") > 3
	name, err := importedName(options, isRunFile)
	if err != nil {
		return Imported{}, err
	}
	if !isRunFile {
		return importCheckpoint(ctx, dir, name, options)
	}
	if options.Docids != "" || options.TestSet != "" {
		return Imported{}, fmt.Errorf("%s is a file, and a docid table or test set goes with a checkpoint: name the folder that holds config.json", options.Source)
	}
	path, err := hub.File(ctx, options.Source, reporter(options.Progress).Download)
	if err != nil {
		return Imported{}, err
	}
	w, err := Open(dir, Options{Set: options.Set, Progress: options.Progress})
	if err != nil {
		return Imported{}, err
	}
	imported, err := w.importRunFile(ctx, name, path)
	return imported, errors.Join(err, w.Close())
}

var (
	// ownLabel matches the names that the workspace gives to BM25 and to the runs that it trains.
	ownLabel  = regexp.MustCompile(`^(bm25|ddro|tu-sft|(sft|control)(-(seed|beta)-\d.*)?|beta-\d.*)$`)
	notInName = regexp.MustCompile(`[^\pL\pN_.+-]+`)
)

func importedName(options ImportOptions, isRunFile bool) (string, error) {
	if name := options.Name; ownLabel.MatchString(name) {
		return "", fmt.Errorf("%q is a name that ddro gives to its own runs: choose another", name)
	} else if notInName.MatchString(name) || strings.IndexAny(name, ".-") == 0 || len(name) > catalog.LongestLabel {
		return "", fmt.Errorf("%q cannot name a run: use up to %d letters, digits and _.+-, and start with a letter or digit", name, catalog.LongestLabel)
	} else if name != "" {
		return name, nil
	}
	source, err := filepath.Abs(options.Source)
	name := filepath.Base(source)
	if isRunFile {
		name = strings.TrimSuffix(name, ".gz")
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	name = strings.Trim(notInName.ReplaceAllString(name, "-"), ".-")
	name = strings.ToValidUTF8(name[:min(len(name), catalog.LongestLabel)], "")
	if ownLabel.MatchString(name) {
		name = "imported-" + name
	}
	return cmp.Or(name, "imported"), err
}

func (w *Workspace) imported(r *run.Run, notes []string) Imported {
	imported := Imported{Run: w.Label(r), ID: r.ID, Kind: r.Kind, Notes: append([]string{}, notes...)}
	imported.Systems = []eval.System{}
	runs, _ := w.Runs()
	for _, other := range runs {
		if other.Name == r.Name && other.ID != r.ID {
			imported.Notes = append(imported.Notes, fmt.Sprintf("%s was imported under the same name, which means the newer run; the other goes by its ID.", other.ID))
		}
	}
	return imported
}
