package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"ddro/engine/tensor"
)

// A machine is what Linux, NVIDIA's driver and libtorch tell of the hardware.
type machine struct {
	processor    string
	library      string // the folder that libtorch was loaded from
	withCUDA     bool   // libtorch has its CUDA half
	usable       int    // by libtorch
	slots, nodes int    // NVIDIA's cards on the bus, and in /dev
	module       bool   // the kernel has the driver
	driver       tensor.Driver
	driverErr    error
	environment  func(string) (string, bool)
}

func thisMachine() machine {
	m := examine(os.DirFS("/"))
	m.usable, m.environment = tensor.GPUs(), os.LookupEnv
	m.driver, m.driverErr = tensor.OpenDriver()
	return m
}

var processorName = regexp.MustCompile(`model name\s*: (.+)`)

// examine reads what Linux tells under root.
func examine(root fs.FS) (m machine) {
	read := func(name string) string {
		text, _ := fs.ReadFile(root, name) // What cannot be read is not there.
		return string(text)
	}
	for line := range strings.Lines(read("proc/self/maps")) {
		if folder, name := path.Split(line[max(0, strings.Index(line, "/")):]); strings.HasPrefix(name, "libtorch_") {
			m.library, m.withCUDA = path.Clean(folder), m.withCUDA || strings.HasPrefix(name, "libtorch_cuda")
		}
	}
	if name := processorName.FindStringSubmatch(read("proc/cpuinfo")); name != nil {
		m.processor = name[1]
	}
	const nvidia, display = "0x10de", "0x03"
	cards, _ := fs.Glob(root, "sys/bus/pci/devices/*")
	for _, card := range cards {
		if strings.HasPrefix(read(card+"/vendor"), nvidia) && strings.HasPrefix(read(card+"/class"), display) {
			m.slots++
		}
	}
	nodes, _ := fs.Glob(root, "dev/nvidia[0-9]*")
	m.nodes, m.module = len(nodes), len(nodes) > 0 || read("proc/driver/nvidia/version") != ""
	return m
}

func (m machine) present() int { return max(m.slots, m.nodes, m.usable, len(m.driver.Cards)) }

func (m machine) hidden() bool {
	visible, limited := m.environment("CUDA_VISIBLE_DEVICES")
	return limited && (visible == "" || visible[0] == '-' || visible == "NoDevFiles")
}

// allotted reports whether Slurm has given this job a GPU.
func (m machine) allotted() bool {
	job, _ := m.environment("SLURM_JOB_GPUS")
	step, _ := m.environment("SLURM_STEP_GPUS")
	return job+step != ""
}

// broken reports whether this process was meant to have a GPU, and cannot use one.
func (m machine) broken() bool {
	offered := len(m.driver.Cards) > 0 || m.nodes > 0 && m.driverErr != nil
	return m.usable == 0 && m.present() > 0 && !m.hidden() && (m.withCUDA && offered || m.allotted())
}

// whyUnused is for a process that computes on the CPU. It gives no reason where there is no GPU.
func (m machine) whyUnused() (reasons []string) {
	if m.present() == 0 {
		return nil
	}
	if m.usable > 0 {
		return []string{`the setting is device = "cpu". Set device = "auto".`}
	}
	because := func(holds bool, reason string) {
		if holds {
			reasons = append(reasons, reason)
		}
	}
	visible, limited := m.environment("CUDA_VISIBLE_DEVICES")
	_, inJob := m.environment("SLURM_JOB_ID")
	offered, absent := len(m.driver.Cards) > 0, errors.Is(m.driverErr, tensor.ErrNoDriver)
	because(!m.withCUDA, "this ddro was built against a libtorch without CUDA. Build it again with DDRO_CUDA=1, or with LIBTORCH naming a CUDA build of libtorch or PyTorch.")
	because(!offered && !m.module, "NVIDIA's driver is not loaded. Install it, and check with nvidia-smi.")
	because(!offered && m.module && m.nodes == 0, "there is no /dev/nvidia0 here. A container must be started with its GPUs, as by --gpus all.")
	because(m.nodes > 0 && absent, fmt.Sprintf("%v. Install the driver's libraries, or start the container with them, as by --gpus all or --nv.", m.driverErr))
	because(m.nodes > 0 && m.driverErr != nil && !absent, fmt.Sprintf("%v. See nvidia-smi; after an upgrade of the driver, restart the machine.", m.driverErr))
	because(m.hidden(), fmt.Sprintf("CUDA_VISIBLE_DEVICES is %q, which hides every GPU. Unset it.", visible))
	because(!offered && inJob && !m.allotted() && (m.hidden() || !limited), "this Slurm job was given none. Ask for one with --gpus=1.")
	because(offered && m.withCUDA, fmt.Sprintf("libtorch cannot start its CUDA, which may be newer than the driver's %s. Upgrade the driver, or build against an older CUDA.", m.driver.CUDA))
	because(len(reasons) == 0, "the driver offers this process none. CUDA_VISIBLE_DEVICES may name no GPU: see nvidia-smi.")
	return reasons
}
