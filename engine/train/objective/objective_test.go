package objective_test

import (
	"testing"

	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
	"ddro/engine/train/objective"
)

// The lists differ in length, and their padding holds numbers that must count for nothing.
func TestLossesAndGradientsMatchPyTorch(t *testing.T) {
	f := tensortest.JSON[struct {
		Beta              float64
		Grades            [][]int
		Teacher           [][]float32
		Lengths           []int
		Policy, Reference []float32
		Expected          map[string]struct {
			Sum      float32
			Terms    int
			Gradient []float32
		}
	}](t, "testdata/objectives.json")
	device, shape := tensortest.Device(t), []int{len(f.Grades), len(f.Policy) / len(f.Grades)}

	check := func(name string, sum func(objective.Lists, float64) *tensor.Tensor) {
		var loss, gradient []float32
		tensortest.Must(t, tensor.Differentiate(func() error {
			policy := device.Floats(f.Policy, shape...).Trainable()
			total := sum(objective.Lists{Policy: policy, Reference: device.Floats(f.Reference, shape...), Grades: f.Grades, Teacher: f.Teacher, Lengths: f.Lengths}, f.Beta)
			total.Backward()
			loss, gradient = total.Floats(), policy.Gradient().Floats()
			return nil
		}))
		tensortest.Near(t, name+" loss", loss, []float32{f.Expected[name].Sum}, 1e-4)
		tensortest.Near(t, name+" gradient", gradient, f.Expected[name].Gradient, 1e-5)
	}
	check("anchor", func(lists objective.Lists, _ float64) *tensor.Tensor { return objective.Anchor(lists) })
	for name, o := range objective.ByName {
		check(name, o.Sum)
		terms := 0
		for _, grades := range f.Grades {
			terms += o.Terms(grades)
		}
		if terms != f.Expected[name].Terms {
			t.Errorf("%s has %d terms, want %d", name, terms, f.Expected[name].Terms)
		}
	}
}
