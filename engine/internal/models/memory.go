package models

import (
	"cmp"
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"

	"github.com/pbnjay/memory"

	"ddro/engine/t5"
)

// TrainingBytes is the least memory that a step of training takes, when it reads this many tokens at
// once. The true figure is higher, so nothing that would fit is refused.
func TrainingBytes(shape t5.Config, tokens int) (weights, activations int64) {
	const (
		perWeight = 16 // itself, its gradient and AdamW's two moments, in fp32
		perState  = 2  // in bf16
	)
	// For the backward pass, each layer keeps its two inputs, the queries, keys and values, the
	// attention's output and the feed-forward layer's middle.
	perToken := shape.Layers * (2*shape.Width + 4*shape.Heads*shape.HeadSize + shape.FeedForward)
	return perWeight * shape.Weights(), perState * int64(tokens) * int64(perToken)
}

// HeldStillBytes is what is saved where only the embeddings learn: the other weights' gradients and moments.
func HeldStillBytes(shape t5.Config) int64 {
	return 12 * (shape.Weights() - int64(shape.Vocabulary)*int64(shape.Width))
}

// MemoryLimit is the most that this process could have: the machine's memory, or less under a
// container's or a Slurm job's limit, or under ulimit -v.
func MemoryLimit() int64 {
	limit := min(cmp.Or(memory.TotalMemory(), math.MaxInt64), groupLimit(os.DirFS("/")))
	var addressSpace syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &addressSpace) == nil {
		limit = min(limit, addressSpace.Cur)
	}
	return int64(limit)
}

// groupLimit is the lowest limit on the process's control group or on one above it, in either
// version of Linux's cgroups.
func groupLimit(root fs.FS) uint64 {
	limit := uint64(math.MaxInt64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3) // number:controllers:path
		if len(fields) < 3 || fields[1] != "" && fields[1] != "memory" {
			continue
		}
		name := "memory.max"
		if fields[1] == "memory" {
			name = "memory.limit_in_bytes"
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join("sys/fs/cgroup", fields[1], group, name))
			if bytes, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
				limit = min(limit, bytes)
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}
