package sentence

import (
	"fmt"

	"ddro/engine/tensor"
	"ddro/engine/weights"
)

// A layer follows the pooling. It is dense if it has a folder, and otherwise scales to unit length.
type layer struct {
	In         int    `json:"in_features"`
	Out        int    `json:"out_features"`
	Biased     bool   `json:"bias"`
	Activation string `json:"activation_function"`

	dir          string
	weight, bias *tensor.Tensor
}

// load reads the layer's weights into a store, and returns the width of its output.
func (l *layer) load(store *tensor.Store, device tensor.Device, width int) (int, error) {
	if l.dir == "" {
		return width, nil
	}
	if l.In != width || l.Out < 1 {
		return 0, fmt.Errorf("%s takes vectors of %d to %d, and is given vectors of %d", l.dir, l.In, l.Out, width)
	}
	file, err := weights.OpenModel(l.dir)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return l.Out, tensor.Run(func() error {
		weight, err := device.Read(file, "linear.weight", l.Out, l.In)
		if err != nil {
			return err
		}
		bias := device.Zeros(tensor.Float32, l.Out)
		if l.Biased {
			bias, err = device.Read(file, "linear.bias", l.Out)
			if err != nil {
				return err
			}
		}
		l.weight, l.bias = store.Keep(weight.Pack(tensor.Float32)), store.Keep(bias.To(tensor.Float32))
		return nil
	})
}

func (l layer) forward(x *tensor.Tensor) *tensor.Tensor {
	if l.dir == "" {
		return x.UnitRows()
	}
	x = x.Affine(l.weight, l.bias, tensor.Float32)
	if className(l.Activation) == "Tanh" {
		return x.Tanh()
	}
	return x
}
