package engine

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestDoctorSaysWhyAGPUIsUnused(t *testing.T) {
	const (
		cpuBuild  = "7f00-7f01 r-xp 0 08:01 1 /opt/torch/lib/libtorch_cpu.so\n"
		cudaBuild = cpuBuild + "7f02-7f03 r-xp 0 08:01 2 /opt/torch/lib/libtorch_cuda.so\n"
		driver    = "proc/driver/nvidia/version"
		node      = "dev/nvidia0"
	)
	for _, c := range []struct {
		want, maps, device string
		files              []string
		usable             int
		environment        map[string]string
	}{
		{want: "libtorch without CUDA", maps: cpuBuild, files: []string{driver, node}},
		{want: "driver is not loaded", maps: cudaBuild},
		{want: "--gpus all", maps: cudaBuild, files: []string{driver}},
		{want: "hides every GPU", maps: cudaBuild, files: []string{node}, environment: map[string]string{"CUDA_VISIBLE_DEVICES": "-1"}},
		{want: "Slurm job was given none", maps: cudaBuild, files: []string{node}, environment: map[string]string{"SLURM_JOB_ID": "7"}},
		{want: "driver may be older", maps: cudaBuild, files: []string{driver, node}},
		{want: `device = "cpu"`, maps: cudaBuild, files: []string{driver, node}, usable: 1},
		{maps: cudaBuild, files: []string{driver, node}, usable: 1, device: "cuda"},
	} {
		root := fstest.MapFS{
			"proc/self/maps":               {Data: []byte("7e00-7e01 rw-p 0 00:00 0\n" + c.maps)},
			"sys/bus/pci/devices/a/vendor": {Data: []byte("0x10de\n")},
			"sys/bus/pci/devices/a/class":  {Data: []byte("0x030200\n")},
			"sys/bus/pci/devices/b/vendor": {Data: []byte("0x10de\n")},
			"sys/bus/pci/devices/b/class":  {Data: []byte("0x040300\n")}, // its sound
		}
		for _, name := range c.files {
			root[name] = &fstest.MapFile{Data: []byte("present")}
		}
		d, advice := Diagnosis{Device: "cpu", GPUsUsable: c.usable}, 1
		if c.device != "" {
			d.Device, advice = c.device, 0
		}
		d.examine(root, func(name string) (string, bool) { value, set := c.environment[name]; return value, set })
		if d.GPUsPresent != 1 || d.Library != "/opt/torch/lib" || len(d.Advice) != advice || !strings.Contains(strings.Join(d.Advice, ""), c.want) {
			t.Errorf("want %q, got %+v", c.want, d)
		}
	}
}
