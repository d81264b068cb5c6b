// Package t5test gives tests the small random models that tools/fixtures.py made, and compares
// their parameters with PyTorch's.
package t5test

import (
	"encoding/binary"
	"maps"
	"slices"
	"testing"

	"ddro/engine/t5"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
	"ddro/engine/weights"
)

// Dir is a variant's folder, as seen from any package directly under engine.
func Dir(variant string) string { return "../t5/testdata/" + variant }

// Load reads a folder onto the device that is present. The model is closed when the test ends.
func Load(t testing.TB, dir string, precision tensor.Type, trainable bool) *t5.Model {
	t.Helper()
	model, err := t5.Load(dir, t5.Options{Device: tensortest.Device(t), Precision: precision, Trainable: trainable})
	tensortest.Must(t, err)
	t.Cleanup(model.Close)
	return model
}

// Expected reads one fp32 tensor of a safetensors file.
func Expected(t testing.TB, path, name string) []float32 {
	t.Helper()
	file, err := weights.Open(path)
	tensortest.Must(t, err)
	defer file.Close()
	stored, ok := file.Tensor(name)
	if !ok {
		t.Fatalf("%s has no %s", path, name)
	}
	values := make([]float32, len(stored.Data)/4)
	_, err = binary.Decode(stored.Data, binary.LittleEndian, values)
	tensortest.Must(t, err)
	return values
}

// Named is values by their names in a checkpoint.
type Named map[string][]float32

// Weights reads a model's parameters.
func Weights(t testing.TB, model *t5.Model) Named {
	t.Helper()
	return read(t, model, (*tensor.Tensor).Detach)
}

// Gradients reads what a model's parameters have accumulated.
func Gradients(t testing.TB, model *t5.Model) Named {
	t.Helper()
	return read(t, model, (*tensor.Tensor).Gradient)
}

func read(t testing.TB, model *t5.Model, of func(*tensor.Tensor) *tensor.Tensor) Named {
	t.Helper()
	named := Named{}
	for _, p := range model.Parameters {
		values := tensortest.Floats(t, func() *tensor.Tensor { return of(p.Tensor) })
		size := len(values) / len(p.Names)
		for i, name := range p.Names {
			named[name] = values[i*size:][:size]
		}
	}
	return named
}

// Flat joins the values in the order of their names, as the fixtures do.
func (n Named) Flat() (values []float32) {
	for _, name := range slices.Sorted(maps.Keys(n)) {
		values = append(values, n[name]...)
	}
	return values
}

// Near compares with flat values, and names each tensor that differs.
func (n Named) Near(t testing.TB, want []float32, tolerance float64) {
	t.Helper()
	if size := len(n.Flat()); size != len(want) {
		t.Fatalf("the model has %d weights, want %d", size, len(want))
	}
	for _, name := range slices.Sorted(maps.Keys(n)) {
		tensortest.Near(t, name, n[name], want[:len(n[name])], tolerance)
		want = want[len(n[name]):]
	}
}
