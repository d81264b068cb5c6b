package models

import (
	"math"
	"testing"
	"testing/fstest"

	"ddro/engine/t5"
)

// transformers counts 60,506,624 parameters in t5-small.
func TestTheWeightsOfT5Small(t *testing.T) {
	if weights, _ := TrainingBytes(t5.Small(), 0); weights != 16*60_506_624 {
		t.Errorf("got %d bytes", weights)
	}
}

func TestAJobsLimitIsFoundAboveItsOwnGroup(t *testing.T) {
	for want, files := range map[uint64]map[string]string{
		4096: {
			"proc/self/cgroup": "0::/slurm/job/step\n", "sys/fs/cgroup/slurm/job/step/memory.max": "max\n",
			"sys/fs/cgroup/slurm/job/memory.max": "4096\n", "sys/fs/cgroup/memory.max": "9999\n",
		},
		512:           {"proc/self/cgroup": "5:cpu:/a\n4:memory:/job\n", "sys/fs/cgroup/memory/job/memory.limit_in_bytes": "512\n"},
		math.MaxInt64: {},
	} {
		root := fstest.MapFS{}
		for name, content := range files {
			root[name] = &fstest.MapFile{Data: []byte(content)}
		}
		if got := groupLimit(root); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}
