package engine

import (
	"errors"

	"ddro/engine/internal/retriever"
	"ddro/engine/internal/stage"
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
