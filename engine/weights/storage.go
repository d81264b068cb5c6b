package weights

import (
	"slices"

	"github.com/nlpodyssey/gopickle/types"
)

// torchNames are all that a pickle may name, beside Python's plain containers.
var torchNames = map[string]any{
	"torch._utils._rebuild_tensor_v2": function(rebuildTensor),
	"torch._utils._rebuild_parameter": function(func(arguments ...any) (any, error) { return arguments[0], nil }),

	"torch.FloatStorage":    storage{floats: true, kind: Float32, size: 4},
	"torch.HalfStorage":     storage{floats: true, kind: Float16, size: 2},
	"torch.BFloat16Storage": storage{floats: true, kind: BFloat16, size: 2},
	"torch.DoubleStorage":   storage{size: 8},
	"torch.LongStorage":     storage{size: 8},
	"torch.IntStorage":      storage{size: 4},
	"torch.ShortStorage":    storage{size: 2},
	"torch.CharStorage":     storage{size: 1},
	"torch.ByteStorage":     storage{size: 1},
	"torch.BoolStorage":     storage{size: 1},
}

type function func(arguments ...any) (any, error)

func (f function) Call(arguments ...any) (any, error) { return f(arguments...) }

// A storage is a run of elements, which several tensors may share.
type storage struct {
	floats bool
	kind   Type
	size   int // of an element
	data   []byte
}

// storages are those that a pickle has mentioned, by key.
type storages map[string]*storage

// declare takes ("storage", class, key, device, elements).
func (declared storages) declare(id any) (any, error) {
	fields := *id.(*types.Tuple)
	class, key := fields[1].(storage), fields[2].(string)
	if declared[key] == nil {
		declared[key] = &class
	}
	return declared[key], nil
}

// A torchView is a tensor as PyTorch keeps it. The offset and strides count elements.
type torchView struct {
	storage        *storage
	offset         int
	shape, strides []int
}

// rebuildTensor takes (storage, offset, shape, strides, …).
func rebuildTensor(arguments ...any) (any, error) {
	v := &torchView{storage: arguments[0].(*storage), offset: arguments[1].(int)}
	shape, strides := *arguments[2].(*types.Tuple), *arguments[3].(*types.Tuple)
	for i, size := range shape[:min(len(shape), maxDims+1)] {
		v.shape, v.strides = append(v.shape, size.(int)), append(v.strides, strides[i].(int))
	}
	if err := checkShape(v.shape); err != nil {
		return nil, refusal{err}
	}
	return v, nil
}

// tensor checks that the view lies within its storage, and is no larger.
func (v *torchView) tensor() (Tensor, error) {
	s := v.storage
	t := Tensor{Type: s.kind, Shape: v.shape}
	if slices.Contains(v.shape, 0) {
		return t, nil
	}
	outside := truncated("a tensor is larger than its storage")
	stored := len(s.data) / s.size
	if v.offset < 0 || v.offset >= stored {
		return t, outside
	}
	elements, last := 1, v.offset
	for i, size := range slices.Backward(v.shape) {
		stride := v.strides[i]
		if size == 1 {
			continue
		}
		if size > stored/elements || stride < 0 || stride > (stored-1-last)/(size-1) {
			return t, outside
		}
		if stride != elements {
			t.strides = v.strides
		}
		elements, last = elements*size, last+stride*(size-1)
	}
	t.Data = s.data[v.offset*s.size : (last+1)*s.size]
	return t, nil
}
