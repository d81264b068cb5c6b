package train

import (
	"slices"
	"strings"
	"testing"

	"ddro/engine/run"
	"ddro/views/screentest"
)

func TestARunOnAGPUShowsThatMemoryAndNotTheHosts(t *testing.T) {
	r := screentest.Made("sft", run.SFT, 10, 100, 0.1, 0.5)
	check := func(title, figure string) {
		t.Helper()
		charts := slices.DeleteFunc(slices.Clone(panels), func(p panel) bool { return !p.suits(r) || !strings.HasSuffix(p.title, "(MB)") })
		if len(charts) != 1 || charts[0].title != title || !strings.Contains(memory(r), figure) {
			t.Errorf("the charts are %v and the figure is %s, want %s and %s", charts, memory(r), title, figure)
		}
	}
	check("Memory (MB)", "420 MB")
	r.Series[run.GPUMemory] = []run.Point{{Step: 10, Value: 7300}}
	check("GPU memory (MB)", "7.3 GB")
}
