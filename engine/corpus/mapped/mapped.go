// Package mapped keeps arrays in a cache file that is built once and mapped afterwards.
//
// A file is the line "ddro KIND VERSION", its sections at multiples of eight
// bytes, a JSON table of them, and that table's length in eight bytes. Numbers
// in sections have the machine's byte order.
package mapped

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"unsafe"

	"github.com/gofrs/flock"
)

// Sections up to this size have their checksum verified at every opening.
const verifiedSize = 64 << 20

var errStale = errors.New("the file is out of date or damaged")

// Format names a kind of file and the version of its layout.
type Format struct {
	Kind    string
	Version int
}

type table struct {
	Key      string
	Sections map[string]section
}

type section struct {
	Start, End uint64
	Checksum   uint32
}

// File is a mapped cache file.
type File struct {
	data     []byte
	sections map[string]section
}

// Open maps the file at path, first replacing it through build unless it is whole and was
// built under the same key. Of several processes, one builds while the others wait. Where the
// cache may not be used, as in a read-only workspace, the file is built for this process alone.
func Open(path string, format Format, key string, build func(*Writer) error) (*File, error) {
	file, err := load(path, format, key)
	if !errors.Is(err, errStale) && !forbidden(err) {
		return file, err
	}
	lock, err := lockBeside(path)
	if forbidden(err) {
		return openTemporary(format, key, build)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()

	file, err = load(path, format, key)
	if !errors.Is(err, errStale) && !forbidden(err) {
		return file, err
	}
	if err := write(path, format, key, build); err != nil {
		return nil, err
	}
	return load(path, format, key)
}

func forbidden(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// lockBeside takes the lock that whoever writes path must hold.
func lockBeside(path string) (*flock.Flock, error) {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, fmt.Errorf("making the cache: %w", err)
	}
	// A lock file that is there already can be locked by a user who may write nothing.
	const writable = 2
	if err := syscall.Access(folder, writable); err != nil {
		return nil, fmt.Errorf("writing in %s: %w", folder, err)
	}
	lock := flock.New(path+".lock", flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return lock, nil
}

// openTemporary builds the file in a private folder, and deletes it once it is mapped.
func openTemporary(format Format, key string, build func(*Writer) error) (*File, error) {
	folder, err := os.MkdirTemp("", "ddro-")
	if err != nil {
		return nil, fmt.Errorf("the workspace's cache cannot be written, nor can a temporary one: %w", err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, format.Kind)
	if err := write(path, format, key, build); err != nil {
		return nil, err
	}
	return load(path, format, key)
}

func load(path string, format Format, key string) (*File, error) {
	source, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, errStale)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() < 8 {
		return nil, fmt.Errorf("%s: %w", path, errStale)
	}
	data, err := syscall.Mmap(int(source.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return nil, fmt.Errorf("mapping %s: %w", path, err)
	}
	file := &File{data: data}
	file.sections, err = parse(data, format, key)
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func parse(data []byte, format Format, key string) (map[string]section, error) {
	var found Format
	_, err := fmt.Sscanf(string(data[:min(len(data), 64)]), "ddro %s %d\n", &found.Kind, &found.Version)
	if err == nil && found.Kind == format.Kind && found.Version > format.Version {
		return nil, fmt.Errorf("%s format %d is newer than the %d that this ddro reads; update ddro, or delete the file",
			found.Kind, found.Version, format.Version)
	}
	if err != nil || found != format {
		return nil, errStale
	}
	end := uint64(len(data) - 8)
	length := binary.LittleEndian.Uint64(data[end:])
	var contents table
	if length > end || json.Unmarshal(data[end-length:end], &contents) != nil || contents.Key != key {
		return nil, errStale
	}
	for _, s := range contents.Sections {
		if s.Start%8 != 0 || s.Start > s.End || s.End > end ||
			s.End-s.Start <= verifiedSize && crc32.ChecksumIEEE(data[s.Start:s.End]) != s.Checksum {
			return nil, errStale
		}
	}
	return contents.Sections, nil
}

// Close unmaps the file, after which none of its sections may be read.
func (f *File) Close() error {
	if f == nil || f.data == nil {
		return nil
	}
	data := f.data
	f.data, f.sections = nil, nil
	return syscall.Munmap(data)
}

// Number is what a section can hold.
type Number interface {
	uint8 | uint16 | uint32 | uint64
}

// Section returns the named array, which is read-only.
func Section[T Number](f *File, name string) []T {
	s := f.sections[name]
	return unsafe.Slice((*T)(unsafe.Pointer(&f.data[s.Start])), (s.End-s.Start)/uint64(unsafe.Sizeof(T(0))))
}
