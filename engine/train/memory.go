package train

import (
	"fmt"
	"os"
	"syscall"

	"ddro/engine/run"
	"ddro/engine/tensor"
)

// measureMemory adds the host's to a step's values, and a GPU's at its peak.
func measureMemory(device tensor.Device, values map[string]float64) {
	values[run.Memory] = ResidentMB()
	if peak := device.PeakBytes(); peak > 0 {
		values[run.GPUMemory] = float64(peak) / (1 << 20)
	}
}

// splitFurther is the note for a step that had to lower the micro-batch.
func splitFurther(before, after int) string {
	if after == before {
		return ""
	}
	return fmt.Sprintf("Memory ran out, so each step is now taken in parts; the batch stays as large. Set train.micro_batch = %d to start so.", after)
}

// ResidentMB is the process's resident memory. On macOS, which has no /proc, it is the peak.
func ResidentMB() float64 {
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		var size, pages int
		if _, err := fmt.Sscan(string(statm), &size, &pages); err == nil {
			return float64(pages*os.Getpagesize()) / (1 << 20)
		}
	}
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return float64(usage.Maxrss) / (1 << 20)
}
