package engine

import (
	"errors"

	"ddro/engine/internal/catalog"
	"ddro/engine/internal/progress"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/stage"
	"ddro/engine/internal/trainset"
	"ddro/engine/internal/transfer"
	"ddro/engine/run"
)

// BM25 names the lexical baseline.
const BM25 = retriever.BM25

// Baselines lists the systems that need no run, such as bm25, dense and bm25+dense. They have no docids and no beam.
func Baselines() []string { return retriever.Offered() }

var (
	// ErrNoWorkspace means that a folder has no ddro.toml.
	ErrNoWorkspace = errors.New("no workspace")
	// ErrClosed means that a workspace was used after Close.
	ErrClosed = errors.New("the workspace is closed")
	// ErrNoCheckpoint means that a run has not been trained far enough to be used.
	ErrNoCheckpoint = run.ErrNoCheckpoint
	// ErrStopped means that a run saved and stopped because another process asked it to.
	ErrStopped = stage.ErrStopped
)

// The types of internal packages that pass through the front door, and so need a public name.
type (
	// Progress is news of work that takes a while.
	Progress = progress.Update
	// A SeedGroup is runs that differ only in their seed.
	SeedGroup = catalog.SeedGroup
	// An Example is one input that SFT teaches to give a document's docid.
	Example = trainset.Example
	// ImportOptions are those of Import.
	ImportOptions = transfer.ImportOptions
	// Imported is what Import made, and how it scores.
	Imported = transfer.Imported
	// Exported says what an exported folder holds.
	Exported = transfer.Exported
	// Fetched is a model or file that a setting names, and where it now lies.
	Fetched = transfer.Fetched
)
