package main

import (
	"slices"

	"ddro/engine/tensor"
)

const (
	ours         = "ddro"
	transformers = "transformers"
	onnxRuntime  = "onnxruntime"

	fp32 = "fp32"
	bf16 = "bf16"
	i8   = "int8"
)

// A side is one way to do a row's work.
type side struct{ Engine, Precision string }

func (s side) String() string { return s.Engine + "-" + s.Precision }

var (
	types  = map[string]tensor.Type{fp32: tensor.Float32, bf16: tensor.BFloat16, i8: tensor.Int8}
	widths = map[string]float64{fp32: 4, bf16: 2, i8: 1} // of a weight, in bytes
)

// precisions lists those in which ours computes on a device, the finest first.
func precisions(device tensor.Device) []string {
	all := []string{fp32}
	if device.HasBFloat16() {
		all = append(all, bf16)
	}
	if device.HasInt8() {
		all = append(all, i8)
	}
	return all
}

// usual is ours under precision = "auto".
func (b *bench) usual() side {
	if b.hardware.HasBFloat16() {
		return side{ours, bf16}
	}
	return side{ours, fp32}
}

// sides lists who does a row. Each peer has every precision that ours has and it offers.
func (b *bench) sides(r row) (all []side) {
	for _, engine := range []string{ours, transformers, onnxRuntime} {
		for _, precision := range precisions(b.hardware) {
			all = append(all, side{engine, precision})
		}
	}
	return slices.DeleteFunc(all, func(s side) bool {
		switch {
		case s.Engine == onnxRuntime: // whose package is for the CPU, where it has no bf16 products
			return r.trains() || s.Precision == bf16 || b.hardware != tensor.CPU
		case s.Precision == i8:
			return r.trains() || s.Engine == transformers
		}
		return false
	})
}
