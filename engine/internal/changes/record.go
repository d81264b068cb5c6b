package changes

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"strings"

	"ddro/engine/corpus"
	"ddro/engine/internal/prepared"
	"ddro/engine/internal/workdir"
)

const header = "ddro documents 1\n"

// A Record is what is kept of some documents. One with nothing but IDs cannot tell which were edited.
type Record struct {
	IDs     []string
	digests []uint64
}

func recordOf(c *corpus.Corpus) Record {
	r := Record{IDs: make([]string, c.Len()), digests: make([]uint64, c.Len())}
	for i := range r.IDs {
		doc := c.Document(i)
		sum := sha256.Sum256([]byte(doc.Title + "\x00" + doc.URL + "\x00" + doc.Text))
		r.IDs[i], r.digests[i] = doc.ID, binary.BigEndian.Uint64(sum[:])
	}
	return r
}

func fileName(fingerprint string) string { return "documents-" + fingerprint + ".txt" }

// Store keeps a record of today's documents, unless there is one.
func Store(dir workdir.Dir, c *corpus.Corpus) error {
	name := fileName(c.Fingerprint().Documents)
	if _, err := os.Stat(dir.Prepared(name)); err == nil {
		return nil
	}
	if err := os.MkdirAll(dir.Prepared(""), 0o777); err != nil {
		return err
	}
	text, r := bytes.NewBufferString(header), recordOf(c)
	for i, id := range r.IDs {
		fmt.Fprintf(text, "%016x %q\n", r.digests[i], id)
	}
	return prepared.WriteFiles(dir.Prepared(""), map[string][]byte{name: text.Bytes()})
}

// Load reads the record of the documents with a fingerprint. Without one, the error matches fs.ErrNotExist.
func Load(dir workdir.Dir, fingerprint string) (r Record, err error) {
	path := dir.Prepared(fileName(fingerprint))
	data, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	damaged := fmt.Errorf("%s is damaged, or from a newer ddro: restore it, or delete it", path)
	lines, known := strings.CutPrefix(string(data), header)
	if !known || lines == "" {
		return r, damaged
	}
	for line := range strings.Lines(lines) {
		hex, quoted, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		digest, badDigest := strconv.ParseUint(hex, 16, 64)
		id, badID := strconv.Unquote(quoted)
		if badDigest != nil || badID != nil {
			return Record{}, damaged
		}
		r.IDs, r.digests = append(r.IDs, id), append(r.digests, digest)
	}
	return r, nil
}
