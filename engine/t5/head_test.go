package t5_test

import (
	"math"
	"slices"
	"testing"

	"ddro/engine/t5"
	"ddro/engine/t5/t5test"
	"ddro/engine/tensor"
	"ddro/engine/tensor/tensortest"
)

func TestLogitsAreNotRoundedToBFloat16(t *testing.T) {
	isBFloat16 := func(value float32) bool { return math.Float32bits(value)&0xffff == 0 }
	for _, device := range []tensor.Device{tensortest.Device(t), tensor.Mock} {
		for _, trainable := range []bool{true, false} {
			m, err := t5.Load(t5test.Dir("relu-tied-scaled"), t5.Options{Device: device, Precision: tensor.BFloat16, Trainable: trainable})
			tensortest.Must(t, err)
			all := logits(t, m)
			m.Close()
			if fine := slices.DeleteFunc(slices.Clone(all), isBFloat16); len(fine) < len(all)*9/10 {
				t.Errorf("on %s, only %d of %d logits have more than bf16's bits", device, len(fine), len(all))
			}
		}
	}
}
