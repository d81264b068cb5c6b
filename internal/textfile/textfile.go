// Package textfile turns a user's file into text and lines.
package textfile

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A compressed file may expand to freeExpansion bytes, or to MaxExpansion times its size if that is more.
const (
	freeExpansion = 128 << 20
	MaxExpansion  = 200
)

// ExpansionLimit is the number of bytes to which a compressed file of this size may expand.
func ExpansionLimit(size int64) int64 { return max(freeExpansion, MaxExpansion*size) }

// ErrNotUTF8 is the error for bytes that are not text.
var ErrNotUTF8 = errors.New("not UTF-8 text, or holds a NUL byte; save the file with the encoding UTF-8")

const headSize = 16 << 10

// File is a file's text, as UTF-8. It is read once, from start to end, so it may be a pipe.
type File struct {
	*bufio.Reader
	io.Closer
	Path string
}

// Open opens a UTF-8 file. A name that ends in .gz is decompressed, and a
// byte-order mark selects UTF-8 or UTF-16.
func Open(path string) (*File, error) { return OpenAs(path, "") }

// OpenAs is Open for a file in the named encoding, such as windows-1252. Empty means UTF-8.
func OpenAs(path, encoding string) (*File, error) {
	decoder, err := decoderFor(encoding)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	content, err := decompress(file)
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &File{bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(decoder)), headSize), file, path}, nil
}

// Head returns the next 16 KiB, or fewer, and leaves them to be read.
func (f *File) Head() string {
	head, _ := f.Peek(headSize) // The next read meets the same error.
	return string(head)
}

// Extension returns a file's extension in lower case, without any .gz.
func Extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// CheckEncoding returns an error if OpenAs does not know the encoding.
func CheckEncoding(name string) error {
	_, err := decoderFor(name)
	return err
}

func decoderFor(name string) (transform.Transformer, error) {
	encoding, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("no encoding is called %q; use a name such as utf-8, windows-1252 or shift_jis", name)
	}
	if encoding == unicode.UTF8 {
		return transform.Nop, nil // Its decoder would hide bad bytes as U+FFFD.
	}
	return encoding.NewDecoder(), nil
}

func decompress(file *os.File) (io.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("is a folder; name a file in it")
	}
	if !strings.EqualFold(filepath.Ext(file.Name()), ".gz") {
		return file, nil
	}
	expanded, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("not a gzip file (%w); if it is plain text, drop .gz from its name", err)
	}
	return &expansion{expanded, ExpansionLimit(info.Size())}, nil
}

type expansion struct {
	io.Reader
	left int64
}

func (e *expansion) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	e.left -= int64(n)
	if e.left < 0 {
		return 0, fmt.Errorf("expands to over %d times its size; if that is right, gunzip it first", MaxExpansion)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the gzip data is damaged or cut short (%w); copy the file again", err)
	}
	return n, err
}
