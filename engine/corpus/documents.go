package corpus

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"io"
	"maps"
	"slices"
)

// documentWriter lays documents end to end, hashing and checking them on the way.
type documentWriter struct {
	out     io.Writer
	report  *Report
	hash    hash.Hash
	offsets []uint64
	numbers map[string]uint32
	texts   map[[sha256.Size]byte]string // the first id seen with each title and text, whatever their case and spaces
	hashes  []uint64                     // of each document's title and text
	buffer  []byte

	numbered numbering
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
	id := string(w.buffer[:len(document.ID)]) // A copy, so that the map does not keep the whole line in memory.
	w.numbers[id] = uint32(len(w.numbers))

	text := w.hashText(document)
	w.hashes = append(w.hashes, binary.BigEndian.Uint64(text[:]))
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

// hashText leaves the document's title and text in the buffer.
func (w *documentWriter) hashText(document Document) [sha256.Size]byte {
	w.buffer = append(append(append(w.buffer[:0], document.Title...), 0), document.Text...)
	return sha256.Sum256(w.buffer)
}

// hasSame reports whether a document with this id, title and text was added.
func (w *documentWriter) hasSame(document Document) bool {
	number, found := w.numbers[document.ID]
	if !found {
		return false
	}
	text := w.hashText(document)
	return w.hashes[number] == binary.BigEndian.Uint64(text[:])
}

func (w *documentWriter) byID() []uint32 {
	order := make([]uint32, 0, len(w.numbers))
	for _, id := range slices.Sorted(maps.Keys(w.numbers)) {
		order = append(order, w.numbers[id])
	}
	return order
}
