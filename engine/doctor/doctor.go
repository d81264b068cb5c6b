// Package doctor says what training would run on, why a GPU is unused, and whether a device computes as the CPU does.
package doctor

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"ddro/engine/config"
	"ddro/engine/tensor"
)

// Diagnosis says what training would run on.
type Diagnosis struct {
	Platform    string        `json:"platform"`
	Processor   string        `json:"processor,omitempty"`
	Libtorch    string        `json:"libtorch"`
	Library     string        `json:"library,omitempty"` // the folder that libtorch was loaded from
	CUDA        bool          `json:"cuda"`              // libtorch has its CUDA half
	GPUsPresent int           `json:"gpus_present"`      // NVIDIA's, as the system sees them
	GPUsUsable  int           `json:"gpus_usable"`
	DriverCUDA  string        `json:"driver_cuda,omitempty"` // the newest CUDA that NVIDIA's driver can run
	Cards       []tensor.Card `json:"cards,omitempty"`       // those that it offers this process
	Device      string        `json:"device"`
	Precision   string        `json:"precision"`
	Threads     int           `json:"threads"`
	Collectives string        `json:"collectives,omitempty"` // what would sum several processes' gradients
	Workspace   string        `json:"workspace,omitempty"`   // whose settings these are; empty for the defaults
	Trials      []Trial       `json:"trials,omitempty"`
	Advice      []string      `json:"advice,omitempty"`
	Fault       string        `json:"fault,omitempty"` // why training would fail

	device tensor.Device
}

// Diagnose examines the machine, and tries a small product on the device that the settings choose.
func Diagnose(settings config.Config) Diagnosis {
	device, err := tensor.Choose(settings.Device)
	m := thisMachine()
	d := Diagnosis{
		Platform: runtime.GOOS + "/" + runtime.GOARCH, Processor: m.processor, Libtorch: tensor.Version(), Library: m.library, CUDA: m.withCUDA,
		GPUsPresent: m.present(), GPUsUsable: m.usable, DriverCUDA: m.driver.CUDA, Cards: m.driver.Cards,
		Device: device.String(), Precision: fp32.name, Threads: tensor.SetThreads(settings.Threads),
		Collectives: device.Collectives(), device: device,
	}
	if device.Precision(settings.Precision) == bf16.kind {
		d.Precision = bf16.name
	}
	if device == tensor.CPU {
		for _, reason := range m.whyUnused() {
			d.Advice = append(d.Advice, "A GPU is present but unused: "+reason)
		}
	}
	if err != nil {
		d.Fault = `device = "cuda", but libtorch can use no GPU, so training would fail`
	} else if settings.Device == "auto" && device == tensor.CPU && m.broken() {
		d.Fault = `the GPU cannot be used, so training would refuse to start; set device = "cpu" to train without it`
	} else if err := tryProduct(device); err != nil {
		d.Fault = fmt.Sprintf("a small product failed on %s: %v", device, err)
	}
	if d.Precision == "bf16" && !device.HasBFloat16() {
		d.Advice = append(d.Advice, `This device has no bf16 instructions, so bf16 will be very slow: set precision = "auto".`)
	}
	if d.Threads > runtime.NumCPU() {
		d.Advice = append(d.Advice, fmt.Sprintf("There are more threads than the %d cores to run them: set threads = 0.", runtime.NumCPU()))
	}
	return d
}

// tryProduct uses both cuBLAS and a kernel of libtorch's own, which is built for fewer cards.
func tryProduct(device tensor.Device) error {
	return tensor.Run(func() error {
		if got := device.Floats([]float32{1, 2}, 1, 2).MatMul(device.Floats([]float32{3, 4}, 2, 1)).Shift(5).Floats()[0]; got != 16 {
			return fmt.Errorf("1·3 + 2·4 + 5 came to %g", got)
		}
		return nil
	})
}

// BeforeTraining keeps "auto" from falling back to the CPU in silence. It refuses where CUDA is broken,
// and gives a warning where a GPU is out of reach for a reason that the user may have chosen.
func BeforeTraining(settings config.Config) (warning string, err error) {
	if device, err := tensor.Choose(settings.Device); err != nil || device != tensor.CPU || settings.Device != "auto" {
		return "", nil //nolint:nilerr // loading the model reports it
	}
	return thisMachine().onCPU()
}

func (m machine) onCPU() (warning string, err error) {
	reasons := strings.Join(m.whyUnused(), " Also, ")
	switch {
	case m.broken():
		return "", errors.New("the GPU cannot be used: " + reasons + ` Or set device = "cpu" to train without it`)
	case reasons != "":
		return "Training is on the CPU, though a GPU is present: " + reasons + ` Or set device = "cpu".`, nil
	}
	return "", nil
}
