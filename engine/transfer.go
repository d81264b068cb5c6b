package engine

import (
	"context"
	"errors"
	"fmt"

	"ddro/engine/exchange"
	"ddro/engine/internal/transfer"
	"ddro/engine/progress"
)

// Import adds a checkpoint or a TREC run file to the workspace in dir, as a run. Where there is no
// workspace, a checkpoint, its docid table and a test set make one. Importing again changes nothing.
func Import(ctx context.Context, dir string, options exchange.ImportOptions) (exchange.Imported, error) {
	options, err := transfer.Checked(options)
	if err != nil {
		return exchange.Imported{}, err
	}
	keepImportPrivate(dir, options)
	w, err := Open(dir, Options{Set: options.Set, Progress: options.Progress})
	if errors.Is(err, ErrNoWorkspace) && !transfer.IsRunFile(options.Source) {
		if options.TestSet == "" {
			return exchange.Imported{}, fmt.Errorf("%w; or give a test set with --test-set, and the import makes one", err)
		}
		return importAsWorkspace(ctx, dir, options)
	}
	if err != nil {
		return exchange.Imported{}, err
	}
	add := importCheckpoint
	if transfer.IsRunFile(options.Source) {
		add = importRunFile
	}
	imported, err := add(ctx, w, options)
	return imported, errors.Join(err, w.Close())
}

func importerOf(w *Workspace) transfer.Importer {
	return transfer.Importer{Dir: w.dir, Corpus: w.corpus, Catalog: w.catalog, Settings: w.Config()}
}

func importRunFile(ctx context.Context, w *Workspace, options exchange.ImportOptions) (exchange.Imported, error) {
	imported, err := importerOf(w).RunFile(ctx, options)
	if err != nil {
		return imported, err
	}
	imported.Report, err = w.Evaluate(ctx, EvalOptions{Systems: []string{imported.Run}, Split: imported.Split})
	return imported, err
}

func importCheckpoint(ctx context.Context, w *Workspace, options exchange.ImportOptions) (exchange.Imported, error) {
	k, err := transfer.ReadCheckpoint(ctx, options)
	if err != nil {
		return exchange.Imported{}, err
	}
	defer k.Close()
	return importerOf(w).Checkpoint(ctx, k, w.systems.modelOf)
}

func importAsWorkspace(ctx context.Context, dir string, options exchange.ImportOptions) (exchange.Imported, error) {
	k, err := transfer.ReadCheckpoint(ctx, options)
	if err != nil {
		return exchange.Imported{}, err
	}
	defer k.Close()
	if err := k.MakeWorkspace(dir); err != nil {
		return exchange.Imported{}, err
	}
	w, err := Open(dir, Options{Set: options.Set, Progress: options.Progress})
	if err != nil {
		return exchange.Imported{}, err
	}
	imported, err := importerOf(w).Checkpoint(ctx, k, w.systems.modelOf)
	imported.Workspace = true
	return imported, errors.Join(err, w.Close())
}

// Export writes a run's best checkpoint into dir, which must be absent or empty, as a folder that
// transformers loads, with its docid table, its search settings and a model card.
func (w *Workspace) Export(ctx context.Context, system, dir string) (exchange.Exported, error) {
	return whileOpen(ctx, w.calls, func(ctx context.Context) (exchange.Exported, error) {
		m, err := w.systems.model(system)
		if err != nil {
			return exchange.Exported{}, err
		}
		return transfer.Export(ctx, m, w.corpus, w.dir, dir)
	})
}

// Fetch puts every model and file that the settings name into the Hugging Face cache, so that a node
// without a network can train. It goes on past a failure, and returns what it got beside the error.
func (w *Workspace) Fetch(ctx context.Context, report progress.Reporter) ([]exchange.Fetched, error) {
	return transfer.Fetch(ctx, w.dir, w.catalog, w.Config(), report)
}
