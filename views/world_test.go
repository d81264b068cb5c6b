package views

import (
	"testing"

	"ddro/engine/run"
)

func TestFindingALastCheckpoint(t *testing.T) {
	world := World{Runs: []Run{{History: &run.History{Run: &run.Run{ID: "ddro-1"}}, Label: "ddro", BestStep: 3, LastStep: 9}}}
	for name, step := range map[string]int{"ddro": 3, "ddro@last": 9, "ddro-1@last": 9} {
		if r, ok := world.Find(name); !ok || r.BestStep != step {
			t.Errorf("%s is at step %d, want %d", name, r.BestStep, step)
		}
	}
}
