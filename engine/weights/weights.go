// Package weights reads and writes the files that hold a checkpoint's tensors.
package weights

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Limits on what a file may claim. T5-11B's header is 60 KB.
const (
	maxHeader = 16 << 20 // bytes that name and shape the tensors
	maxDims   = 8
	maxSize   = 1<<31 - 1 // of one dimension
)

// Type is how a tensor's elements are stored.
type Type int

const (
	Float32 Type = iota
	Float16
	BFloat16
)

func (t Type) size() int {
	if t == Float32 {
		return 4
	}
	return 2
}

// Tensor is stored elements, little-endian and in row order. Data is valid until its file is closed.
type Tensor struct {
	Type  Type
	Shape []int
	Data  []byte

	strides []int // nil once Data is in row order
}

// File is a set of named tensors.
type File struct {
	Path    string
	tensors map[string]Tensor
	mapped  [][]byte
}

// Open maps one file: safetensors if its name ends so, and otherwise what torch.save writes.
// Tensors that do not hold 32- or 16-bit floats are left out.
func Open(path string) (*File, error) { return open(path, path) }

func open(name string, paths ...string) (*File, error) {
	f := &File{Path: name, tensors: map[string]Tensor{}}
	for _, path := range paths {
		if err := f.add(path); err != nil {
			f.Close()
			return nil, err
		}
	}
	return f, nil
}

func (f *File) add(path string) error {
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return fmt.Errorf("%s: %w", path, truncated("it is empty"))
	}
	data, err := unix.Mmap(int(source.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return fmt.Errorf("%s cannot be mapped: %w", path, err)
	}
	f.mapped = append(f.mapped, data)
	switch {
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return fmt.Errorf("%s only points to the weights: run git lfs pull", path)
	case filepath.Ext(path) == ".safetensors":
		err = readSafetensors(data, f.tensors)
	default:
		err = readTorch(data, f.tensors)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func truncated(cause any) error {
	return fmt.Errorf("the file is truncated or damaged (%.120v): copy or download it again", cause)
}

func checkShape(shape []int) error {
	if len(shape) > maxDims || slices.ContainsFunc(shape, func(size int) bool { return size < 0 || size > maxSize }) {
		return fmt.Errorf("a tensor's shape is past the limit of %d dimensions, each of at most %d", maxDims, maxSize)
	}
	return nil
}

// Tensor finds a tensor by name.
func (f *File) Tensor(name string) (Tensor, bool) {
	t, ok := f.tensors[name]
	if t.strides != nil {
		t.Data, t.strides = gather(nil, t.Data, t.Shape, t.strides, t.Type.size()), nil
	}
	return t, ok
}

// gather appends a view's elements in row order. Checkpoints converted from TensorFlow are stored transposed.
func gather(out, data []byte, shape, strides []int, size int) []byte {
	if len(shape) == 0 {
		return append(out, data[:size]...)
	}
	for i := range shape[0] {
		out = gather(out, data[i*strides[0]*size:], shape[1:], strides[1:], size)
	}
	return out
}

// Close releases the file, and with it every Tensor's Data.
func (f *File) Close() {
	for _, data := range f.mapped {
		_ = unix.Munmap(data) // nothing was written, so nothing can be lost
	}
	f.tensors, f.mapped = nil, nil
}
