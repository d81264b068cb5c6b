package tensor

import (
	"errors"
	"slices"
	"testing"
)

// Each operand of each operation is left on the CPU in turn.
func TestTheMockRefusesEveryMixture(t *testing.T) {
	type maker func() Device // gives the device of the next operand
	matrix := func(d maker) *Tensor { return d().Floats([]float32{1, 2, 3, 4}, 2, 2) }
	vector := func(d maker) *Tensor { return d().Floats([]float32{1, 2}) }
	index := func(d maker) *Tensor { return d().Ints([]int64{1, 0}) }
	for name, operation := range map[string]func(d maker){
		"add":     func(d maker) { matrix(d).Add(matrix(d)) },
		"product": func(d maker) { matrix(d).MatMul(matrix(d)) },
		"fill":    func(d maker) { vector(d).Fill(d().Mask([]bool{true, false}), 0) },
		"rows":    func(d maker) { matrix(d).Rows(index(d)) },
		"look up": func(d maker) { matrix(d).LookUp(index(d)) },
		"sum":     func(d maker) { matrix(d).SumInto(2, index(d)) },
		"concat":  func(d maker) { Concat(matrix(d), matrix(d), matrix(d)) },
		"assign":  func(d maker) { matrix(d).Assign(matrix(d)) },
		"linear":  func(d maker) { matrix(d).Linear(matrix(d), Float32) },
		"packed":  func(d maker) { matrix(d).Linear(matrix(d).Pack(Float32), Float32) },
		"affine":  func(d maker) { matrix(d).Affine(matrix(d).Pack(Float32), vector(d), Float32) },
		"rms":     func(d maker) { matrix(d).RMSNorm(vector(d), 1e-6) },
		"norm":    func(d maker) { matrix(d).LayerNorm(vector(d), vector(d), 1e-6) },
		"derived": func(d maker) {
			matrix(d).GELU().Permute(1, 0).Detach().Mul(Scoped(func() *Tensor { return matrix(d).ReLU() }))
		},
		"attention": func(d maker) {
			pattern := d().Relative([][]int32{{0, 1}}, func(int) int16 { return 0 }, matrix(d), 2, Float32)
			pattern.Attend(matrix(d), d().Zeros(Float32, 2, 4), 0)
		},
		"adamw": func(d maker) {
			a := AdamW{Weights: []*Tensor{vector(d)}, Means: []*Tensor{vector(d)}, Squares: []*Tensor{vector(d)}}
			a.Step(1, []float64{0.1}, 0, 0)
		},
	} {
		try := func(misplaced int) (operands int, err error) {
			err = Differentiate(func() error {
				operation(func() Device {
					if operands++; operands == misplaced {
						return CPU
					}
					return Mock
				})
				return nil
			})
			return operands, err
		}
		operands, err := try(0)
		if err != nil {
			t.Errorf("%s, with every operand in place: %v", name, err)
		}
		for misplaced := 1; misplaced <= operands; misplaced++ {
			if _, err := try(misplaced); !errors.Is(err, ErrWrongDevice) {
				t.Errorf("%s, with operand %d on the CPU: %v", name, misplaced, err)
			}
		}
	}
}

func TestNoCPUKernelReadsTheMock(t *testing.T) {
	if err := Run(func() error { Mock.Zeros(Float32, 2).fp32(); return nil }); !errors.Is(err, ErrWrongDevice) {
		t.Errorf("got %v", err)
	}
}

func TestTheMocksMemoryIsSharedByViewsAndRunsOut(t *testing.T) {
	LimitMock(1000)
	defer LimitMock(0)
	Mock.PeakBytes()
	held := Mock.PeakBytes()
	err := Run(func() error {
		view := Scoped(func() *Tensor { return Mock.Zeros(Float32, 150).Narrow(0, 0, 1) })
		if err := Try(func() { Mock.Zeros(Float32, 50).Shift(1).Shift(1) }); !errors.Is(err, ErrOutOfMemory) {
			t.Errorf("1,200 bytes give %v", err)
		}
		Mock.Zeros(Float32, 99).Narrow(0, 0, 1).Assign(view) // the failed work has been freed
		return nil
	})
	if peak, after := Mock.PeakBytes()-held, Mock.PeakBytes()-held; err != nil || peak != 1000 || after != 0 {
		t.Errorf("the peak was %d bytes and %d are left: %v", peak, after, err)
	}
}

func TestBatchesHalveUntilTheyFit(t *testing.T) {
	var done []int
	fit := func(most int) func(from, to int) error {
		return func(from, to int) error {
			if to-from > most {
				return ErrOutOfMemory
			}
			done = append(done, to)
			return nil
		}
	}
	if err := InBatches(10, 100, fit(4)); err != nil || !slices.Equal(done, []int{3, 6, 9, 10}) {
		t.Errorf("the batches ended at %v: %v", done, err)
	}
	if err := InBatches(10, 100, fit(0)); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("with room for none, got %v", err)
	}
}

func TestEveryRefusalIsOutOfMemory(t *testing.T) {
	for message, want := range map[string]bool{
		"CUDA out of memory. Tried to allocate 2.00 GiB.":                                true,
		"CUDA error: out of memory\nCUDA kernel errors might be asynchronously reported": true,
		"CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`":     true,
		"CUDA error: device-side assert triggered":                                       false,
	} {
		if err := Run(func() error { raise(message); return nil }); errors.Is(err, ErrOutOfMemory) != want {
			t.Errorf("%q gives %v", message, err)
		}
	}
}
