package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"ddro/engine/config"
	"ddro/engine/tensor"
)

// Diagnosis says what training would run on.
type Diagnosis struct {
	Platform    string   `json:"platform"`
	Libtorch    string   `json:"libtorch"`
	Library     string   `json:"library,omitempty"` // the folder that libtorch was loaded from
	CUDA        bool     `json:"cuda"`              // libtorch has its CUDA half
	GPUsPresent int      `json:"gpus_present"`      // NVIDIA's, as the system sees them
	GPUsUsable  int      `json:"gpus_usable"`
	Device      string   `json:"device"`
	Precision   string   `json:"precision"`
	Threads     int      `json:"threads"`
	Workspace   string   `json:"workspace,omitempty"` // whose settings these are; empty for the defaults
	Advice      []string `json:"advice,omitempty"`
	Fault       string   `json:"fault,omitempty"` // why training would fail
}

// Diagnose examines the machine under the settings of the workspace in dir, or the default ones if
// there is none, with the assignments in set. It reads no data.
func Diagnose(dir string, set []string) (Diagnosis, error) {
	d := Diagnosis{Platform: runtime.GOOS + "/" + runtime.GOARCH, Libtorch: tensor.Version(), GPUsUsable: tensor.GPUs()}
	settings, err := ReadSettings(dir, set)
	if errors.Is(err, fs.ErrNotExist) {
		settings, err = config.Config{}.With(append([]string{"preset=" + config.DefaultPreset}, set...)...)
	} else if err == nil {
		d.Workspace, err = filepath.Abs(dir)
	}
	if err != nil {
		return d, err
	}

	device, err := tensor.Choose(settings.Device)
	d.Device, d.Precision, d.Threads = device.String(), settings.Precision, tensor.SetThreads(settings.Threads)
	if d.Precision == "auto" {
		d.Precision = map[bool]string{true: "bf16", false: "fp32"}[device.HasBFloat16()]
	}
	if err != nil {
		d.Fault = `device = "cuda", but libtorch can use no GPU, so training would fail`
	} else if err := tryProduct(device); err != nil {
		d.Fault = fmt.Sprintf("a small product failed on %s: %v", device, err)
	}
	d.examine(os.DirFS("/"), os.LookupEnv)
	if d.Precision == "bf16" && !device.HasBFloat16() {
		d.Advice = append(d.Advice, `This CPU has no bf16 instructions, so bf16 will be very slow: set precision = "auto".`)
	}
	if d.Threads > runtime.NumCPU() {
		d.Advice = append(d.Advice, fmt.Sprintf("There are more threads than the %d cores to run them: set threads = 0.", runtime.NumCPU()))
	}
	return d, nil
}

func tryProduct(device tensor.Device) error {
	return tensor.Run(func() error {
		if got := device.Floats([]float32{1, 2}, 1, 2).MatMul(device.Floats([]float32{3, 4}, 2, 1)).Floats()[0]; got != 11 {
			return fmt.Errorf("1·3 + 2·4 came to %g", got)
		}
		return nil
	})
}

// examine reads what Linux tells of libtorch and the GPUs under root, and says why one is unused.
func (d *Diagnosis) examine(root fs.FS, environment func(string) (string, bool)) {
	read := func(name string) string {
		text, _ := fs.ReadFile(root, name) // What cannot be read is not there.
		return string(text)
	}
	for line := range strings.Lines(read("proc/self/maps")) {
		if folder, name := path.Split(line[max(0, strings.Index(line, "/")):]); strings.HasPrefix(name, "libtorch_") {
			d.Library, d.CUDA = path.Clean(folder), d.CUDA || strings.HasPrefix(name, "libtorch_cuda")
		}
	}
	const nvidia, display = "0x10de", "0x03"
	cards, _ := fs.Glob(root, "sys/bus/pci/devices/*")
	for _, card := range cards {
		if strings.HasPrefix(read(card+"/vendor"), nvidia) && strings.HasPrefix(read(card+"/class"), display) {
			d.GPUsPresent++
		}
	}
	nodes, _ := fs.Glob(root, "dev/nvidia[0-9]*")
	d.GPUsPresent = max(d.GPUsPresent, len(nodes), d.GPUsUsable)
	if d.GPUsPresent == 0 || d.Device != tensor.CPU.String() {
		return
	}

	var reasons []string
	because := func(holds bool, reason string) {
		if holds {
			reasons = append(reasons, reason)
		}
	}
	visible, limited := environment("CUDA_VISIBLE_DEVICES")
	_, inJob := environment("SLURM_JOB_ID")
	hidden := limited && (visible == "" || visible[0] == '-' || visible == "NoDevFiles")
	driver := len(nodes) > 0 || read("proc/driver/nvidia/version") != ""
	because(d.GPUsUsable > 0, `the setting is device = "cpu". Set device = "auto".`)
	if d.GPUsUsable == 0 {
		because(!d.CUDA, "this ddro was built against a libtorch without CUDA. Build it again with LIBTORCH naming a CUDA build of libtorch or PyTorch.")
		because(!driver, "NVIDIA's driver is not loaded. Install it, and check with nvidia-smi.")
		because(driver && len(nodes) == 0, "there is no /dev/nvidia0 here. A container must be started with its GPUs, as by --gpus all.")
		because(hidden, fmt.Sprintf("CUDA_VISIBLE_DEVICES is %q, which hides every GPU. Unset it.", visible))
		because(inJob && (hidden || !limited), "this Slurm job was given none. Ask for one with --gpus=1.")
		because(len(reasons) == 0, "libtorch has CUDA but cannot start it. The driver may be older than libtorch's CUDA, or CUDA_VISIBLE_DEVICES may name no GPU: see nvidia-smi.")
	}
	for _, reason := range reasons {
		d.Advice = append(d.Advice, "A GPU is present but unused: "+reason)
	}
}
