package team

import (
	"strings"
	"testing"
)

func TestAProcessFindsItsPlace(t *testing.T) {
	const step = "SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 "
	for _, c := range []struct {
		variables string
		wanted    int
		want      string
	}{
		{"", 0, "process 1 of 1"},
		{"", 4, "process 1 of 4 by ddro"},
		{"DDRO_RANK=2 DDRO_WORLD_SIZE=4", 4, "process 3 of 4 by ddro"},
		{"RANK=1 WORLD_SIZE=2", 0, "process 2 of 2 by torchrun"},
		{"RANK=0 WORLD_SIZE=1", 2, "process 1 of 2 by ddro"},
		{step, 0, "process 6 of 8 by srun"},
		{step, 8, "process 6 of 8 by srun"},
		{step, 1, "process 1 of 1"},
		{step + "RANK=9 WORLD_SIZE=16", 0, "process 10 of 16 by torchrun"},
		{step + "SLURM_PTY_PORT=1", 0, "process 1 of 1"},
		{"SLURM_PROCID=0 SLURM_NTASKS=8", 0, "process 1 of 1"}, // a batch script
		{step, 2, "srun has started 8 processes, and not 2: leave the number to it"},
		{"RANK=2 WORLD_SIZE=2", 0, `RANK="2" and WORLD_SIZE="2" do not name one of up to 1024 processes`},
		{"RANK=x WORLD_SIZE=2", 0, `RANK="x" and WORLD_SIZE="2" do not name one of up to 1024 processes`},
	} {
		t.Run(c.variables, func(t *testing.T) {
			for _, variable := range strings.Fields(c.variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			place, err := Locate(c.wanted)
			got := strings.TrimSuffix(place.String()+" by "+string(place.Launcher), " by ")
			if err != nil {
				got = err.Error()
			}
			if got != c.want {
				t.Errorf("asking for %d gave %q, want %q", c.wanted, got, c.want)
			}
		})
	}
}
