// Package weights reads and writes the files that hold a checkpoint's tensors.
package weights

import (
	"path/filepath"
)

// Type is how a tensor's elements are stored.
type Type int

const (
	Float32 Type = iota
	Float16
	BFloat16
)

// Tensor is stored elements, little-endian and in row order. Data is valid until its file is closed.
type Tensor struct {
	Type  Type
	Shape []int
	Data  []byte
}

// File is a set of named tensors.
type File struct {
	Path    string
	tensors map[string]Tensor
	unmap   []func() error
}

// OpenModel opens the weights in a Hugging Face folder.
func OpenModel(dir string) (*File, error) { return Open(filepath.Join(dir, "model.safetensors")) }

// Tensor finds a tensor by name.
func (f *File) Tensor(name string) (Tensor, bool) {
	t, ok := f.tensors[name]
	return t, ok
}

// Close releases the file, and with it every Tensor's Data.
func (f *File) Close() {
	for _, unmap := range f.unmap {
		_ = unmap() // nothing was written, so nothing can be lost
	}
	f.tensors, f.unmap = nil, nil
}
