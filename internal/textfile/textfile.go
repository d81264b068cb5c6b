// Package textfile turns a user's file into text and lines.
package textfile

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A gzip file may expand to freeExpansion bytes, or to maxExpansion times its size if that is more.
const (
	freeExpansion = 128 << 20
	maxExpansion  = 200
)

// Open returns the file's text as UTF-8. A name that ends in .gz is
// decompressed, and a byte-order mark selects UTF-8 or UTF-16.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	content, err := decompress(file)
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(content, unicode.BOMOverride(transform.Nop)), file}, nil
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
	return &expansion{expanded, max(freeExpansion, maxExpansion*info.Size())}, nil
}

type expansion struct {
	io.Reader
	left int64
}

func (e *expansion) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	e.left -= int64(n)
	if e.left < 0 {
		return 0, fmt.Errorf("expands to over %d times its size; if that is right, gunzip it first", maxExpansion)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the gzip data is damaged or cut short (%w); copy the file again", err)
	}
	return n, err
}
