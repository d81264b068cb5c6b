package doctor

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"ddro/engine/tensor"
)

func TestAGPUIsNeverUnusedInSilence(t *testing.T) {
	const (
		cpuBuild  = "7f00-7f01 r-xp 0 08:01 1 /opt/torch/lib/libtorch_cpu.so\n"
		cudaBuild = cpuBuild + "7f02-7f03 r-xp 0 08:01 2 /opt/torch/lib/libtorch_cuda.so\n"
		module    = "proc/driver/nvidia/version"
		node      = "dev/nvidia0"
	)
	working := tensor.Driver{CUDA: "11.4", Cards: []tensor.Card{{Name: "Tesla T4"}}}
	for _, c := range []struct {
		want, maps  string
		refuses     bool
		files       []string
		driver      tensor.Driver
		driverErr   error
		environment map[string]string
	}{
		{want: "libtorch without CUDA", maps: cpuBuild, files: []string{module, node}, driver: working},
		{want: "driver is not loaded", maps: cudaBuild, driverErr: tensor.ErrNoDriver},
		{want: "no /dev/nvidia0", maps: cudaBuild, files: []string{module}, driverErr: tensor.ErrNoDriver},
		{want: "hides every GPU", maps: cudaBuild, files: []string{node}, environment: map[string]string{"CUDA_VISIBLE_DEVICES": "-1"}},
		{want: "may name no GPU", maps: cudaBuild, files: []string{node}, environment: map[string]string{"CUDA_VISIBLE_DEVICES": "7"}},
		{want: "Slurm job was given none", maps: cudaBuild, files: []string{node}, environment: map[string]string{"SLURM_JOB_ID": "7"}},
		{refuses: true, want: "newer than the driver's 11.4", maps: cudaBuild, files: []string{module, node}, driver: working},
		{refuses: true, want: "newer than the driver's 11.4", maps: cudaBuild, driver: working}, // as under WSL
		{refuses: true, want: "error 803", maps: cudaBuild, files: []string{node}, driverErr: errors.New("error 803")},
		{refuses: true, want: "libcuda.so.1 cannot be loaded", maps: cudaBuild, files: []string{node}, driverErr: tensor.ErrNoDriver},
		{
			refuses: true, want: "libtorch without CUDA", maps: cpuBuild, files: []string{node}, driver: working,
			environment: map[string]string{"SLURM_JOB_ID": "7", "SLURM_JOB_GPUS": "0", "CUDA_VISIBLE_DEVICES": "0"},
		},
	} {
		root := fstest.MapFS{
			"proc/self/maps":               {Data: []byte("7e00-7e01 rw-p 0 00:00 0\n" + c.maps)},
			"proc/cpuinfo":                 {Data: []byte("model\t\t: 1\nmodel name\t: AMD EPYC\nstepping\t: 1\n")},
			"sys/bus/pci/devices/a/vendor": {Data: []byte("0x10de\n")},
			"sys/bus/pci/devices/a/class":  {Data: []byte("0x030200\n")},
			"sys/bus/pci/devices/b/vendor": {Data: []byte("0x10de\n")},
			"sys/bus/pci/devices/b/class":  {Data: []byte("0x040300\n")}, // its sound
		}
		for _, name := range c.files {
			root[name] = &fstest.MapFile{Data: []byte("present")}
		}
		m := examine(root)
		m.driver, m.driverErr = c.driver, c.driverErr
		m.environment = func(name string) (string, bool) { value, set := c.environment[name]; return value, set }
		if m.present() != 1 || m.processor != "AMD EPYC" || m.library != "/opt/torch/lib" || len(m.whyUnused()) != 1 {
			t.Errorf("%s: got %+v, for the reasons %q", c.want, m, m.whyUnused())
		}
		if warning, err := m.onCPU(); (err != nil) != c.refuses || !strings.Contains(fmt.Sprint(warning, err), c.want) {
			t.Errorf("%s: training warns %q, and fails with %v", c.want, warning, err)
		}
	}
}

func TestACPURunIsQuietWhereItIsMeant(t *testing.T) {
	unset := func(string) (string, bool) { return "", false }
	loginNode := machine{withCUDA: true, driverErr: tensor.ErrNoDriver, environment: unset}
	if warning, err := loginNode.onCPU(); warning != "" || err != nil {
		t.Errorf("with no GPU, training warns %q, and fails with %v", warning, err)
	}
	if chosen := (machine{withCUDA: true, usable: 1, environment: unset}); chosen.broken() || !strings.Contains(chosen.whyUnused()[0], `device = "cpu"`) {
		t.Errorf("got %q", chosen.whyUnused())
	}
}
