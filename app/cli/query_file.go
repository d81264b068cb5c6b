package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"ddro/engine"
	"ddro/engine/corpus"
	"ddro/internal/textfile"
)

// standardInput stands for it where a file is named.
const standardInput = "-"

// readQueries reads a file of queries as the workspace reads its own.
func readQueries(w *engine.Workspace, path string) ([]corpus.Query, error) {
	data := w.Config().Data
	queries, err := readInput(path, func(path string) ([]corpus.Query, error) {
		return corpus.ReadQueries(path, corpus.Options{Encoding: data.Encoding, VerbatimIDs: data.VerbatimIDs})
	})
	if errors.Is(err, textfile.ErrNotUTF8) {
		err = fmt.Errorf("%w, or name its encoding, as in --set data.encoding=windows-1252", err)
	}
	return queries, err
}

// readInput reads a file, a pipe or standard input. The last two are copied first, since a reader may
// look at a file's start to tell its layout.
func readInput[T any](path string, read func(path string) (T, error)) (value T, err error) {
	source, name := os.Stdin, "standard input"
	if path != standardInput {
		if info, err := os.Stat(path); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
			return read(path)
		}
		source, err = os.Open(path)
		if err != nil {
			return value, err
		}
		defer func() { _ = source.Close() }()
		name = path
	}
	copied, err := os.CreateTemp("", "ddro-input-")
	if err != nil {
		return value, err
	}
	defer func() { _ = os.Remove(copied.Name()) }()
	_, err = io.Copy(copied, source)
	if err := errors.Join(err, copied.Close()); err != nil {
		return value, err
	}
	value, err = read(copied.Name())
	if err != nil {
		err = errors.New(strings.ReplaceAll(err.Error(), copied.Name(), name))
	}
	return value, err
}
