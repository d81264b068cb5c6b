package tensor

import (
	"fmt"
	"slices"

	"ddro/engine/weights"
)

var storedTypes = map[weights.Type]Type{weights.Float32: Float32, weights.Float16: Float16, weights.BFloat16: BFloat16}

// Read copies one of a checkpoint's tensors to the device, having checked its shape.
func (d Device) Read(file *weights.File, name string, shape ...int) (*Tensor, error) {
	stored, ok := file.Tensor(name)
	if !ok {
		return nil, fmt.Errorf("%s has no tensor %s, which its config calls for", file.Path, name)
	}
	if !slices.Equal(stored.Shape, shape) {
		return nil, fmt.Errorf("%s: %s has the shape %v, and its config calls for %v", file.Path, name, stored.Shape, shape)
	}
	return d.Bytes(stored.Data, storedTypes[stored.Type], shape...), nil
}
