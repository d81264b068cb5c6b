package compare

import (
	"slices"
	"testing"

	"ddro/views/panetest"
	"ddro/views/systems"
)

func TestASystemWithNoRunOfItsOwnIsScoredWhenChosen(t *testing.T) {
	for _, name := range []string{"terms", "ddro+terms"} {
		p, b := open(t, func(b *panetest.Harness) { b.World.Baselines = append(b.World.Baselines, "terms") })
		b.Press("r")
		b.Choose(" " + name)
		asked := started[Evaluate](b)
		if !slices.Contains(asked[len(asked)-1].Systems, systems.Current(b.World, name)) || p.study.sides[system].Name != name {
			t.Errorf("%s: asked for %+v", name, asked)
		}
	}
}
