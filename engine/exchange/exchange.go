// Package exchange is the plain data that an import, an export and a fetch take and give.
package exchange

import (
	"ddro/engine/progress"
	"ddro/engine/run"
	"ddro/eval"
)

// ImportOptions say what to import. Relative paths start at the current folder, and a file may be
// named on the hub, as hf://datasets/owner/name/path.
type ImportOptions struct {
	Source   string            // a checkpoint's folder or hub name, or a TREC run file
	Docids   string            // the checkpoint's docid table; empty for the docids.tsv in its folder
	TestSet  string            // queries in the authors' layout; may be empty
	Split    string            // that a run file is for; empty to go by its query ids
	Name     string            // of the run; empty to take the source's
	Set      []string          // assignments over the settings that an import pins
	Progress progress.Reporter // may be nil
}

// Imported is what an import made, and how it scores.
type Imported struct {
	Run       string   `json:"run"` // its label
	ID        string   `json:"id"`
	Kind      run.Kind `json:"kind"`
	Workspace bool     `json:"made_workspace"`
	// Report has a checkpoint with and without output scaling, its own setting first.
	eval.Report
	Notes []string `json:"notes"`
}

// Exported says what an exported folder holds.
type Exported struct {
	Format   int      `json:"format"`
	Run      string   `json:"run"` // its ID
	Step     int      `json:"step"`
	Settings []string `json:"settings"` // assignments
}

// Fetched is a model or file that a setting names, and where it now lies.
type Fetched struct {
	Setting string `json:"setting"`
	Name    string `json:"name"`
	Path    string `json:"path"`
}
