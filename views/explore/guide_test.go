package explore

import (
	"testing"

	"ddro/views/panetest"
	"ddro/views/screentest"
)

func TestOneKeyTurnsTheGuideOnAndOff(t *testing.T) {
	p, b := open(t, narrow, func(b *panetest.Harness) { b.World.Baselines = append(b.World.Baselines, "terms") })
	b.Type("red storm")
	b.Press("enter", "u")
	b.Shows("ddro+terms", "model guide", "★")
	screentest.Golden(t, p)
	b.Press("u")
	b.Shows("step total")
	if got := last(b).System; got != "ddro" {
		t.Errorf("searched with %s", got)
	}
	b.Press("r")
	b.Choose("bm25")
	b.Press("u")
	if got := last(b).System; got != "bm25" {
		t.Errorf("searched with %s", got)
	}
}
