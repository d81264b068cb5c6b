package tensor

import (
	"runtime"

	"ddro/engine/tensor/internal/c10d"
)

// HasCollectives reports whether this build can make a ProcessGroup.
func HasCollectives() bool { return c10d.HasGloo() }

// Collectives names what sums gradients that live on this device: "Gloo", "NCCL", or "" if nothing can.
func (d Device) Collectives() string {
	switch {
	case d >= CUDA && c10d.HasNCCL():
		return "NCCL"
	case c10d.HasGloo():
		return "Gloo"
	}
	return ""
}

// A ProcessGroup links some processes. It takes one call at a time, and only SumGradients needs a scope.
type ProcessGroup struct{ c10d.Group }

// JoinGroup waits until all have joined. They learn each other's addresses from a file that none has used before.
func JoinGroup(file string, rank, size int, loopback bool) (ProcessGroup, error) {
	group, err := c10d.Join(file, rank, size, loopback)
	return ProcessGroup{group}, err
}

// SumGradients replaces each weight's gradient by its sum over the processes.
func (g ProcessGroup) SumGradients(weights []*Tensor) error {
	return g.Group.SumGradients(weights[0].Device().handles(weights))
}

// seat is this process's part of the machine.
var seat struct{ index, cores int }

// TakeSeat says which of a machine's processes this is, and so which GPU "cuda" means, and how many
// cores "every core" means. It is called before any other tensor work.
func TakeSeat(index, cores int) { seat.index, seat.cores = index, cores }

// ownGPU is the only one that a process sees, where a launcher has given each its own.
func ownGPU() (device Device, err error) {
	device = Device(seat.index % GPUs())
	if device != CUDA { // or else libtorch would keep a context on the first GPU too
		onThread(func() { err = c10d.UseGPU(int(device)) })
	}
	return device, err
}

func ownCores() int {
	if seat.cores > 0 {
		return seat.cores
	}
	return runtime.GOMAXPROCS(0)
}
