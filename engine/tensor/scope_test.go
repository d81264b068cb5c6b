package tensor_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func TestFailuresLeaveTheScopeAsErrors(t *testing.T) {
	d := tensortest.Device(t)
	tensortest.NoLeaks(t)
	var stale *tensor.Tensor
	tensortest.Must(t, tensor.Run(func() error { stale = d.Zeros(tensor.Float32, 2); return nil }))

	for want, work := range map[string]func(){
		"cannot be multiplied":      func() { d.Zeros(tensor.Float32, 2, 3).MatMul(d.Zeros(tensor.Float32, 2, 3)) },
		"invalid for input of size": func() { tensor.Scoped(func() *tensor.Tensor { return d.Zeros(tensor.Float32, 6).Reshape(4) }) },
		"does not require grad":     func() { d.Zeros(tensor.Float32, 1).Total().Backward() },
		"do not fill the shape":     func() { d.Floats([]float32{1, 2, 3}, 2, 2) },
		"after it was freed":        func() { stale.Scale(2) },
	} {
		err := tensor.Differentiate(func() error { work(); return nil })
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %q, want one line that says %q", err, want)
		}
		// libtorch's error would otherwise outlive later successes.
		tensortest.Near(t, "after a failure", tensortest.Floats(t, func() *tensor.Tensor { return d.Floats([]float32{2}).Scale(3) }), []float32{6}, 0)
	}
}

func TestRefusedAllocationIsOutOfMemory(t *testing.T) {
	d := tensortest.Device(t)
	if err := tensor.Run(func() error { d.Zeros(tensor.Float32, 1<<56); return nil }); !errors.Is(err, tensor.ErrOutOfMemory) {
		t.Errorf("got %v, want ErrOutOfMemory", err)
	}
}

func TestBugsPanicOnTheCallersGoroutine(t *testing.T) {
	d := tensortest.Device(t)
	tensortest.NoLeaks(t)
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "a bug") || !strings.Contains(cause, "scope_test.go") {
			t.Errorf("recovered %q, want the cause and its stack", cause)
		}
	}()
	_ = tensor.Run(func() error { d.Zeros(tensor.Float32, 1); panic("a bug") })
}

func TestScopedKeepsOnlyItsResult(t *testing.T) {
	d := tensortest.Device(t)
	tensortest.NoLeaks(t)
	var inner *tensor.Tensor
	var values []float32
	err := tensor.Run(func() error {
		values = tensor.Scoped(func() *tensor.Tensor { inner = d.Floats([]float32{1, 2}); return inner.Shift(1) }).Floats()
		inner.Floats()
		return nil
	})
	tensortest.Near(t, "result", values, []float32{2, 3}, 0)
	if err == nil {
		t.Error("a tensor outlived its inner scope")
	}
}

func TestStoreOutlivesScopes(t *testing.T) {
	d := tensortest.Device(t)
	tensortest.NoLeaks(t)
	var store tensor.Store
	var kept *tensor.Tensor
	before := tensor.Count().Live
	tensortest.Must(t, tensor.Run(func() error {
		kept = store.Keep(d.Floats([]float32{1, 2}).Scale(2))
		store.Drop(store.Keep(kept))
		return nil
	}))
	if live := tensor.Count().Live - before; live != 1 {
		t.Errorf("%d tensors live, want 1", live)
	}
	tensortest.Near(t, "kept", tensortest.Floats(t, func() *tensor.Tensor { return kept }), []float32{2, 4}, 0)
	store.Close()
	store.Close()
	if tensor.Run(func() error { kept.Floats(); return nil }) == nil {
		t.Error("a tensor outlived its store")
	}
}

// libtorch keeps its error and its gradient mode by OS thread.
func TestGoroutinesKeepTheirOwnModeAndError(t *testing.T) {
	d := tensortest.Device(t)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			scope, gradients := tensor.Run, i%2 == 0
			if gradients {
				scope = tensor.Differentiate
			}
			for range 20 {
				err := scope(func() error { d.Floats([]float32{1}).Trainable().Scale(2).Total().Backward(); return nil })
				if (err == nil) != gradients {
					t.Errorf("with gradients %v, backward gave %v", gradients, err)
				}
			}
		})
	}
	group.Wait()
}

func TestViewsAndOtherTypesReadBackInOrder(t *testing.T) {
	d := tensortest.Device(t)
	for _, kind := range []tensor.Type{tensor.Float32, tensor.Float16, tensor.BFloat16, tensor.Int64} {
		got := tensortest.Floats(t, func() *tensor.Tensor { return d.Floats([]float32{1, 2, 3, 4, 5, 6}, 2, 3).To(kind).Permute(1, 0) })
		tensortest.Near(t, fmt.Sprint("type ", kind), got, []float32{1, 4, 2, 5, 3, 6}, 0)
	}
	subnormal := tensortest.Floats(t, func() *tensor.Tensor { return d.Bytes([]byte{1, 0}, tensor.Float16, 1) })
	tensortest.Near(t, "the least fp16", subnormal, []float32{0x1p-24}, 0)
	if got := tensortest.Floats(t, func() *tensor.Tensor { return d.Floats(nil) }); len(got) != 0 {
		t.Errorf("an empty tensor holds %v", got)
	}
}

func TestDropout(t *testing.T) {
	const n, share = 20000, 0.25
	d := tensortest.Device(t)
	drop := func(scope func(func() error) error, seed uint64) (values []float32) {
		tensortest.Must(t, scope(func() error {
			tensor.Seed(seed)
			values = d.Zeros(tensor.Float32, n).Shift(1).Dropout(share).Floats()
			return nil
		}))
		return values
	}
	values, dropped := drop(tensor.Differentiate, 1), 0.0
	for _, value := range values {
		if value == 0 {
			dropped++
		} else if math.Abs(float64(value)-1/(1-share)) > 1e-6 {
			t.Fatalf("a kept element is %v", value)
		}
	}
	if math.Abs(dropped/n-share) > 0.015 { // five standard errors
		t.Errorf("dropped a share of %.3f, want %v", dropped/n, share)
	}
	if !slices.Equal(values, drop(tensor.Differentiate, 1)) || slices.Equal(values, drop(tensor.Differentiate, 2)) {
		t.Error("the seed does not decide what is dropped")
	}
	if slices.Contains(drop(tensor.Run, 1), 0) {
		t.Error("dropout acts outside training")
	}
}

func TestChoose(t *testing.T) {
	if device, err := tensor.Choose("cpu"); device != tensor.CPU || err != nil {
		t.Errorf("cpu gives %v, %v", device, err)
	}
	t.Setenv(tensor.MockVariable, "")
	present := tensor.GPUs() > 0
	if device := tensortest.Device(t); (device == tensor.CUDA) != present {
		t.Errorf("auto gives %v with %d GPUs", device, tensor.GPUs())
	}
	if _, err := tensor.Choose("cuda"); (err == nil) != present {
		t.Errorf("cuda gives %v with %d GPUs", err, tensor.GPUs())
	}
}
