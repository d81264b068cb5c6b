package weights

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/nlpodyssey/safetensors"
)

var safetensorsTypes = map[safetensors.DType]Type{safetensors.F32: Float32, safetensors.F16: Float16, safetensors.BF16: BFloat16}

func readSafetensors(data []byte, into map[string]Tensor) error {
	if len(data) >= 8 && binary.LittleEndian.Uint64(data) > maxHeader {
		return fmt.Errorf("not a safetensors file, or its header is past the limit of %d MB", maxHeader>>20)
	}
	stored, err := safetensors.Deserialize(data)
	if err != nil {
		return truncated(err)
	}
	for _, view := range stored.Tensors() {
		if kind, ok := safetensorsTypes[view.TensorView.DType()]; ok {
			t := Tensor{Type: kind, Data: view.TensorView.Data()}
			for _, size := range view.TensorView.Shape() {
				t.Shape = append(t.Shape, int(size))
			}
			if err := checkShape(t.Shape); err != nil {
				return err
			}
			into[view.Name] = t
		}
	}
	return nil
}

// A Source is an fp32 tensor to be written. Read is called just before it is written, so that a model is
// never in memory twice.
type Source struct {
	Shape []int
	Read  func() ([]byte, error)
}

// Write makes a safetensors file.
func Write(path string, sources map[string]Source) error {
	var failed error
	views := map[string]view{}
	for name, source := range sources {
		views[name] = view{source, &failed}
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	err = safetensors.SerializeToWriter(views, map[string]string{"format": "pt"}, file)
	return errors.Join(failed, err, file.Close())
}

type view struct {
	source Source
	failed *error
}

func (v view) DType() safetensors.DType { return safetensors.F32 }

func (v view) Shape() []uint64 {
	shape := make([]uint64, len(v.source.Shape))
	for i, size := range v.source.Shape {
		shape[i] = uint64(size)
	}
	return shape
}

func (v view) DataLen() uint64 {
	bytes := uint64(4)
	for _, size := range v.Shape() {
		bytes *= size
	}
	return bytes
}

func (v view) Data() []byte {
	data, err := v.source.Read()
	if err != nil {
		*v.failed = err
	}
	return data
}
