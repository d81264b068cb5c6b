package train

import (
	"fmt"
	"os"
	"syscall"
)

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
