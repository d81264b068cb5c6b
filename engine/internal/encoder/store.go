package encoder

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/gofrs/flock"

	"ddro/engine/corpus/mapped"
	"ddro/engine/progress"
)

// A textHash is the start of a text's SHA-256.
type textHash [16]byte

var format = mapped.Format{Kind: "vectors", Version: 1}

// A store is the folder of one encoder's vectors. Each file has texts' hashes and their vectors: a
// whole corpus's in its order, or a part that was saved on the way.
type store struct {
	dir      string
	width    int
	absorbed []string // the files that the next whole corpus will replace
}

func (s *store) row(vectors []float32, i int) []float32 { return vectors[i*s.width:][:s.width] }

// lock waits while another process embeds, whose work this one can then use.
func (s *store) lock(ctx context.Context, report progress.Reporter) (unlock func(), err error) {
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(s.dir+".lock", flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		report.Begin("waiting for another process, which is embedding documents")
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return func() { _ = lock.Close() }, err
}

// read lends a file's content to use, and reports whether the file is there and whole.
func (s *store) read(name string, use func(hashes []textHash, vectors []float32)) bool {
	path := filepath.Join(s.dir, name)
	if _, err := os.Stat(path); err != nil {
		return false
	}
	file, err := mapped.Open(path, format, name, func(*mapped.Writer) error { return fs.ErrInvalid })
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	hashes, vectors := recast[textHash](mapped.Section[byte](file, "hashes")), recast[float32](mapped.Section[byte](file, "vectors"))
	if len(vectors) != len(hashes)*s.width {
		return false
	}
	use(hashes, vectors)
	return true
}

func (s *store) write(name string, hashes []textHash, vectors []float32) error {
	file, err := mapped.Open(filepath.Join(s.dir, name), format, name, func(w *mapped.Writer) error {
		mapped.Put(w, "hashes", recast[byte](hashes))
		mapped.Put(w, "vectors", recast[byte](vectors))
		return nil
	})
	return errors.Join(err, file.Close())
}

func recast[To, From any](values []From) []To {
	size := len(values) * int(unsafe.Sizeof(*new(From))) / int(unsafe.Sizeof(*new(To)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), size)
}

// whole gives the vectors of a corpus that consolidate has written.
func (s *store) whole(name string, documents int) (vectors []float32, ok bool) {
	s.read(name, func(_ []textHash, stored []float32) { vectors = slices.Clone(stored) })
	return vectors, len(vectors) == documents*s.width
}

// recall copies each wanted text's vector, if any file has it, to that text's row.
func (s *store) recall(wanted map[textHash]int, into []float32) (found []bool) {
	found = make([]bool, len(into)/s.width)
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".lock") {
			continue
		}
		useful, all := 0, 0
		s.read(entry.Name(), func(hashes []textHash, vectors []float32) {
			all = len(hashes)
			for i, hash := range hashes {
				if row, ok := wanted[hash]; ok {
					copy(s.row(into, row), s.row(vectors, i))
					found[row] = true
					useful++
				}
			}
		})
		// A file that is mostly of other texts is another collection's, to which the user may go back.
		if 2*useful >= all {
			s.absorbed = append(s.absorbed, entry.Name())
		}
	}
	return found
}

func (s *store) addPart(hashes []textHash, vectors []float32) error {
	if len(hashes) == 0 {
		return nil
	}
	name := "part-" + rand.Text()
	s.absorbed = append(s.absorbed, name)
	return s.write(name, hashes, vectors)
}

// consolidate writes a whole corpus, and deletes the files that its vectors came from.
func (s *store) consolidate(name string, hashes []textHash, vectors []float32) error {
	if err := s.write(name, hashes, vectors); err != nil {
		return err
	}
	for _, old := range s.absorbed {
		if old != name {
			_ = os.Remove(filepath.Join(s.dir, old))
			_ = os.Remove(filepath.Join(s.dir, old+".lock"))
		}
	}
	return nil
}
