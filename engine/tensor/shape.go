package tensor

import "github.com/sugarme/gotch/libtch"

// Reshape keeps the elements in order. One size may be -1.
func (t *Tensor) Reshape(shape ...int) *Tensor {
	return t.call(func(out *libtch.Ctensor) { libtch.AtgReshape(out, t.live(), wide(shape), len(shape)) })
}

// Permute reorders the dimensions.
func (t *Tensor) Permute(dims ...int) *Tensor {
	return t.view(func(out *libtch.Ctensor, self libtch.Ctensor) { libtch.AtgPermute(out, self, wide(dims), len(dims)) })
}

// Narrow is a view of part of one dimension.
func (t *Tensor) Narrow(dim, start, length int) *Tensor {
	return t.view(func(out *libtch.Ctensor, self libtch.Ctensor) {
		libtch.AtgNarrow(out, self, int64(dim), int64(start), int64(length))
	})
}

// Rows gathers along the first dimension.
func (t *Tensor) Rows(index *Tensor) *Tensor {
	return t.call(func(out *libtch.Ctensor) { libtch.AtgIndexSelect(out, t.live(), 0, t.with(index)) })
}

// Concat joins tensors along their first dimension.
func Concat(tensors ...*Tensor) *Tensor {
	if len(tensors) == 1 {
		return tensors[0]
	}
	handles := make([]libtch.Ctensor, len(tensors), len(tensors)+1)
	for i, t := range tensors {
		handles[i] = tensors[0].with(t)
	}
	return tensors[0].call(func(out *libtch.Ctensor) { libtch.AtgCat(out, handles[:len(handles)+1], len(handles), 0) })
}
