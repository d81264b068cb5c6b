// Package tensortest is what tests of tensor code share: the device, and comparison with a reference.
package tensortest

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"ddro/engine/tensor"
)

// Device is the GPU if there is one, real or mock, so that the same tests cover all three.
func Device(t testing.TB) tensor.Device {
	t.Helper()
	device, err := tensor.Choose("auto")
	Must(t, err)
	tensor.SetThreads(1) // the models are too small to share out
	return device
}

// Mock has the rest of the test, and the processes that it starts, take the mock GPU for a real one.
func Mock(t testing.TB) tensor.Device {
	t.Setenv(tensor.MockVariable, "1")
	t.Cleanup(func() { tensor.LimitMock(0) })
	return Device(t)
}

// Needs is the most of the mock GPU's memory that work takes, beyond what is held already.
func Needs(work func()) int64 {
	tensor.Mock.PeakBytes()
	held := tensor.Mock.PeakBytes()
	work()
	return tensor.Mock.PeakBytes() - held
}

// Transfers counts the copies that work makes between the host and a device.
func Transfers(work func()) tensor.Counts {
	before := tensor.Count()
	work()
	after := tensor.Count()
	return tensor.Counts{
		Reads: after.Reads - before.Reads, ReadBytes: after.ReadBytes - before.ReadBytes,
		Uploads: after.Uploads - before.Uploads, UploadBytes: after.UploadBytes - before.UploadBytes,
	}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Floats reads back what work makes, in a scope without gradients.
func Floats(t testing.TB, work func() *tensor.Tensor) (values []float32) {
	t.Helper()
	Must(t, tensor.Run(func() error { values = work().Floats(); return nil }))
	return values
}

// NoLeaks fails the test if it ends with more live tensors than it has now.
func NoLeaks(t testing.TB) {
	before := tensor.Count().Live
	t.Cleanup(func() {
		if leaked := tensor.Count().Live - before; leaked != 0 {
			t.Errorf("%d tensors were never freed", leaked)
		}
	})
}

// Near checks that every value is within an absolute tolerance. NaN is near nothing.
func Near(t testing.TB, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Errorf("%s: got %d values, want %d", what, len(got), len(want))
		return
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Errorf("%s[%d] = %v, want %v ± %g", what, i, got[i], want[i], tolerance)
			return
		}
	}
}

// JSON reads a fixture.
func JSON[T any](t testing.TB, path string) (fixture T) {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	Must(t, json.Unmarshal(data, &fixture))
	return fixture
}
