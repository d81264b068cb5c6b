package mapped

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"github.com/google/renameio/v2"
)

// Writer fills a file's sections, one after another. Its first error is kept and fails the build.
type Writer struct {
	out      *bufio.Writer
	path     string
	size     uint64
	current  string
	sections map[string]section
}

// Begin starts the named section, which takes all that is written until the next.
func (w *Writer) Begin(name string) {
	padding := -w.size % 8
	_, _ = w.out.Write(make([]byte, padding))
	w.size += padding
	w.current = name
	w.sections[name] = section{Start: w.size, End: w.size}
}

// Write adds bytes to the current section.
func (w *Writer) Write(p []byte) (int, error) {
	n, err := w.out.Write(p)
	if err != nil {
		return n, fmt.Errorf("writing %s: %w", w.path, err)
	}
	w.size += uint64(n)
	s := w.sections[w.current]
	w.sections[w.current] = section{s.Start, w.size, crc32.Update(s.Checksum, crc32.IEEETable, p)}
	return n, nil
}

// Append adds values to the current section.
func Append[T Number](w *Writer, values []T) {
	_, _ = w.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0)))))
}

// Put writes a whole section.
func Put[T Number](w *Writer, name string, values []T) {
	w.Begin(name)
	Append(w, values)
}

// write needs the file's lock.
func write(path string, format Format, key string, build func(*Writer) error) error {
	removeUnfinished(path)
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer func() { _ = pending.Cleanup() }()

	w := &Writer{out: bufio.NewWriterSize(pending, 1<<20), path: path, sections: map[string]section{}}
	n, _ := fmt.Fprintf(w.out, "ddro %s %d\n", format.Kind, format.Version)
	w.size = uint64(n)
	if err := build(w); err != nil {
		return err
	}
	contents, err := json.Marshal(table{key, w.sections})
	if err != nil {
		return err
	}
	_, _ = w.out.Write(binary.LittleEndian.AppendUint64(contents, uint64(len(contents))))
	err = w.out.Flush()
	if err == nil {
		err = pending.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// removeUnfinished deletes what killed builds left behind.
func removeUnfinished(path string) {
	folder := filepath.Dir(path)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "."+filepath.Base(path)) {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
