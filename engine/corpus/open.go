package corpus

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ddro/engine/corpus/internal/layouts"
	"ddro/engine/corpus/mapped"
	"ddro/internal/textfile"
)

// A version rises when the layout changes, and when the same files would be read differently.
var (
	documentsFormat = mapped.Format{Kind: "documents", Version: 4}
	queriesFormat   = mapped.Format{Kind: "queries", Version: 4}
)

// Source says where a collection is. Path is its folder or its corpus file. Queries and
// Qrels, each a file or a folder, are optional and replace what is found there.
type Source struct {
	Path, Queries, Qrels string
	Resplit              bool // split a lone qrels file even if it is named for dev or test
	WholePhrases         bool // sample dev and test at blanks only, even in scripts that have none between words
	Options
	// Found, if set, is told the collection's files before anything is made from them.
	Found func(paths []string)
}

// Options say how a collection's files are read.
type Options = layouts.Options

// Columns names the columns of a table of documents.
type Columns = layouts.Columns

// Open reads a collection through two stores in cacheDir, one of documents and one of
// queries. Each is replaced when the size or time of one of its files changes. While
// documents are being read, progress, which may be nil, is told how many have been.
func Open(source Source, cacheDir string, progress func(documents int)) (*Corpus, error) {
	if err := textfile.CheckEncoding(source.Encoding); err != nil {
		return nil, fmt.Errorf("data.encoding: %w", err)
	}
	files, err := discover(source)
	if err != nil {
		return nil, err
	}
	if source.Found != nil {
		source.Found(slices.Concat(files.documents, files.queries, files.qrels, files.examples))
	}
	if progress == nil {
		progress = func(int) {}
	}
	c := &Corpus{files: files, source: source}
	c.opened, err = files.stamp()
	if err != nil {
		return nil, err
	}
	err = c.openDocuments(files, source.Options, cacheDir, progress)
	if err == nil {
		err = c.openQueries(files, source, cacheDir)
	}
	if errors.Is(err, textfile.ErrNotUTF8) {
		err = fmt.Errorf("%w, or name its encoding, as in --set data.encoding=windows-1252", err)
	}
	if err != nil {
		_ = c.Close()
		return nil, err
	}
	c.summary.Report.Notes = append(c.summary.Report.Notes, files.notes...)
	return c, nil
}

func (c *Corpus) openDocuments(files inventory, options Options, cacheDir string, progress func(int)) error {
	key, err := stamp(fmt.Sprintf("%q %#v", files.textFolder, options), files.documents)
	if err != nil {
		return err
	}
	path := filepath.Join(cacheDir, "documents.store")
	c.file, err = mapped.Open(path, documentsFormat, key, func(w *mapped.Writer) error {
		var found summary
		w.Begin("fields")
		writer := newDocumentWriter(w, &found.Report)
		if err := writer.read(files, options, progress); err != nil {
			return err
		}
		found.Numbered = writer.numbered
		found.Fingerprint.Documents = digest(writer.hash)
		mapped.Put(w, "offsets", writer.offsets)
		mapped.Put(w, "by id", writer.byID())
		return encode(w, "summary", found)
	})
	if err != nil {
		return err
	}
	c.fields = mapped.Section[byte](c.file, "fields")
	c.offsets = mapped.Section[uint64](c.file, "offsets")
	c.byID = mapped.Section[uint32](c.file, "by id")
	return decode(c.file, path, "summary", &c.summary)
}

func (c *Corpus) openQueries(files inventory, source Source, cacheDir string) error {
	label := fmt.Sprintf("%s %t %t %#v", c.summary.Fingerprint.Documents, source.Resplit, source.WholePhrases, source.Options)
	key, err := stamp(label, files.documents, files.queries, files.qrels, files.examples)
	if err != nil {
		return err
	}
	path := filepath.Join(cacheDir, "queries.store")
	file, err := mapped.Open(path, queriesFormat, key, func(w *mapped.Writer) error {
		if err := c.readSplits(files, source); err != nil {
			return err
		}
		c.summariseSplits()
		c.hashNegatives()
		if err := encode(w, "negatives", c.negatives); err != nil {
			return err
		}
		if err := encode(w, "splits", c.splits); err != nil {
			return err
		}
		return encode(w, "summary", c.summary)
	})
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	c.splits, c.negatives, c.summary = nil, nil, summary{}
	if err := decode(file, path, "negatives", &c.negatives); err != nil {
		return err
	}
	if err := decode(file, path, "splits", &c.splits); err != nil {
		return err
	}
	return decode(file, path, "summary", &c.summary)
}

// stamp hashes a label with the names, sizes and times of groups of files.
func stamp(label string, groups ...[]string) (string, error) {
	h := sha256.New()
	for _, paths := range groups {
		fmt.Fprintf(h, "%q\n", label)
		for _, path := range paths {
			info, err := os.Stat(path)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(h, "%q %d %d\n", path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return digest(h), nil
}

func encode(w *mapped.Writer, section string, value any) error {
	w.Begin(section)
	return gob.NewEncoder(w).Encode(value)
}

func decode(file *mapped.File, path, section string, value any) error {
	if err := gob.NewDecoder(bytes.NewReader(mapped.Section[byte](file, section))).Decode(value); err != nil {
		return fmt.Errorf("%s is damaged (%w); delete it, and it will be made again", path, err)
	}
	return nil
}
