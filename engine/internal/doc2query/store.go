package doc2query

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

const (
	format       = 1
	manifestFile = "generator.json"
	queriesFile  = "queries.jsonl"

	// Batch is how many documents a CPU reads together. They are the same after a resume, or with another
	// number of processes, and so their logits have the same last bits.
	Batch = 16
)

// Settings are those that shape the queries.
type Settings struct {
	Generator   string `json:"generator"`
	Prompt      string `json:"prompt"`
	TopK        int    `json:"top_k"`
	PerDocument int    `json:"per_document"`
}

type manifest struct {
	Format int `json:"format"`
	Settings
}

type row struct {
	ID      string   `json:"id"`
	Queries []string `json:"queries"`
}

// Documents is the corpus.
type Documents interface {
	Len() int
	ID(doc int) string
}

// A Store is a folder with a line of queries for each document, in the corpus's order.
type Store struct {
	Dir string
	Settings
}

// Complete gives every document's queries. It has generate make those that the folder lacks, for the
// documents from `from` up to `to`, some batches at a time, and saves each lot. Of several callers,
// one generates while the others wait.
func (s Store) Complete(ctx context.Context, documents Documents, batches int, generate func(from, to int) ([][]string, error)) (byDoc [][]string, err error) {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(s.Dir, "lock"), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()

	size, whole := 0, 0 // bytes of the good lines, and of those in whole batches
	err = s.scan(func(line []byte) bool {
		var r row
		if len(byDoc) == documents.Len() || json.Unmarshal(line, &r) != nil || r.ID != documents.ID(len(byDoc)) {
			return false
		}
		byDoc, size = append(byDoc, r.Queries), size+len(line)
		if len(byDoc)%Batch == 0 {
			whole = size
		}
		return true
	})
	if err != nil || len(byDoc) == documents.Len() {
		return byDoc, err
	}

	file, err := s.begin(whole)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	for byDoc = byDoc[:len(byDoc)/Batch*Batch]; len(byDoc) < documents.Len(); {
		fresh, err := generate(len(byDoc), min(len(byDoc)+batches*Batch, documents.Len()))
		if err != nil {
			return nil, err
		}
		var lines bytes.Buffer
		for _, queries := range fresh {
			line, _ := json.Marshal(row{documents.ID(len(byDoc)), queries}) // strings always can be
			lines.Write(append(line, '\n'))
			byDoc = append(byDoc, queries)
		}
		if _, err := lines.WriteTo(file); err != nil {
			return nil, err
		}
	}
	return byDoc, nil
}

// begin writes the manifest, and opens the queries to go on after their first `size` bytes.
func (s Store) begin(size int) (*os.File, error) {
	data, err := json.MarshalIndent(manifest{format, s.Settings}, "", "  ")
	if err == nil {
		err = renameio.WriteFile(filepath.Join(s.Dir, manifestFile), append(data, '\n'), 0o666, renameio.WithTempDir(s.Dir))
	}
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(s.Dir, queriesFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	if err := file.Truncate(int64(size)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Of gives one document's queries, if they have been generated. It does not wait for the lock.
func (s Store) Of(doc int) (queries []string, generated bool, err error) {
	var r row
	err = s.scan(func(line []byte) bool {
		doc--
		if doc < 0 {
			generated = json.Unmarshal(line, &r) == nil
		}
		return doc >= 0
	})
	return slices.Clip(r.Queries), generated, err
}

// scan calls each for every whole line, until it returns false.
func (s Store) scan(each func(line []byte) bool) error {
	path := filepath.Join(s.Dir, manifestFile)
	var m manifest
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &m) == nil && m.Format > format {
		return fmt.Errorf("%s has format %d, and this ddro reads up to %d: upgrade ddro", path, m.Format, format)
	}
	file, err := os.Open(filepath.Join(s.Dir, queriesFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for lines := bufio.NewReaderSize(file, 1<<16); ; {
		if line, err := lines.ReadBytes('\n'); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || !each(line) {
			return err
		}
	}
}
