package corpus

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"maps"
	"slices"

	"ddro/engine/corpus/internal/records"
)

var documentSchema = records.Schema{
	Noun:       "document",
	ID:         []string{"_id", "docid", "documentid", "corpusid", "id", "docno", "pid", "passageid"},
	Title:      []string{"title", "headline", "heading", "name"},
	URL:        []string{"url", "uri", "link"},
	Text:       []string{"text", "body", "contents", "content", "passage", "document", "abstract", "description"},
	Headerless: map[int][]string{2: {"id", "text"}, 4: {"id", "url", "title", "text"}},
}

const progressEvery = 1000

// documentWriter lays documents end to end, hashing and checking them on the way.
type documentWriter struct {
	out     io.Writer
	report  *Report
	hash    hash.Hash
	offsets []uint64
	numbers map[string]uint32
	texts   map[[sha256.Size]byte]string // the first id seen with each title and text, whatever their case and spaces
	buffer  []byte
}

func newDocumentWriter(out io.Writer, report *Report) *documentWriter {
	return &documentWriter{
		out: out, report: report, hash: sha256.New(), offsets: []uint64{0},
		numbers: map[string]uint32{}, texts: map[[sha256.Size]byte]string{},
	}
}

func (w *documentWriter) has(id string) bool {
	_, found := w.numbers[id]
	return found
}

func (w *documentWriter) add(document Document) error {
	start := w.offsets[len(w.offsets)-1]
	w.buffer = w.buffer[:0]
	for _, field := range [fieldCount]string{document.ID, document.Title, document.URL, document.Text} {
		w.buffer = append(w.buffer, field...)
		w.offsets = append(w.offsets, start+uint64(len(w.buffer)))
	}
	if _, err := w.out.Write(w.buffer); err != nil {
		return err
	}
	id := string(w.buffer[:len(document.ID)]) // a copy, lest it keep its whole line alive
	w.numbers[id] = uint32(len(w.numbers))

	w.buffer = append(append(append(w.buffer[:0], document.Title...), 0), document.Text...)
	text := sha256.Sum256(w.buffer)
	hashStrings(w.hash, id, document.URL, string(text[:]))

	text = sha256.Sum256(bytes.Map(lowerWithoutSpaces, w.buffer))
	w.report.Documents++
	if document.Title != "" {
		w.report.Titles++
	}
	if document.URL != "" {
		w.report.URLs++
	}
	if document.Title != "" && document.Text == "" {
		w.report.TextlessDocuments.add("%q", id)
	}
	if document.Title == "" && document.Text == "" {
		w.report.EmptyDocuments.add("%q", id)
	} else if first, repeated := w.texts[text]; repeated {
		w.report.DuplicateDocuments.add("%q repeats %q", id, first)
	} else {
		w.texts[text] = id
	}
	return nil
}

func (w *documentWriter) byID() []uint32 {
	order := make([]uint32, 0, len(w.numbers))
	for _, id := range slices.Sorted(maps.Keys(w.numbers)) {
		order = append(order, w.numbers[id])
	}
	return order
}

// read adds the documents of the layout's files.
func (w *documentWriter) read(files layout, progress func(documents int)) error {
	add := func(where string, document Document) error {
		if w.has(document.ID) {
			w.report.DuplicateDocumentIDs.add("%q at %s", document.ID, where)
			return nil
		}
		err := w.add(document)
		if w.report.Documents%progressEvery == 0 {
			progress(w.report.Documents)
		}
		return err
	}
	var err error
	if files.textFolder != "" {
		err = readTextFolder(files, add)
		w.report.Files = append(w.report.Files, File{"documents", files.textFolder, "text and Markdown files"})
	} else {
		err = w.readRecords(files.documents, add)
	}
	if err == nil {
		progress(w.report.Documents)
	}
	return err
}

func (w *documentWriter) readRecords(paths []string, add func(where string, document Document) error) error {
	for _, path := range paths {
		format, err := records.Read(path, documentSchema, func(r records.Record) error {
			return add(place(path, r.Line), Document{r.ID, r.Title, r.URL, r.Text})
		})
		if err != nil {
			return err
		}
		w.report.Files = append(w.report.Files, File{"documents", path, format})
	}
	if w.report.EmptyDocuments.Count == w.report.Documents {
		return fmt.Errorf("%s: every document is empty; check which field holds the text", paths[0])
	}
	return nil
}
