package app

import (
	"testing"

	"ddro/engine/run"
	"ddro/engine/tensor/tensortest"
)

func TestTheScreensOnTheMockGPU(t *testing.T) {
	tensortest.Mock(t)
	s := opened(t, trained(t, kitchen(t)), 160, 48)
	s.shows("mock ")
	s.until("the runs are read", func() bool { return len(s.world.Runs) == 3 })
	if _, charted := s.world.Runs[1].Last(run.GPUMemory); !charted {
		t.Error("the run has no GPU memory to chart")
	}
	s.enter("2")
	s.press("paste", "what drains boiled pasta")
	s.settle()
	s.enter("enter", "j", "j", "t")
	s.shows("is the answer")
	s.enter("a")
	s.shows("1 of 1 met")
}
