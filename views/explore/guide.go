package explore

import (
	"ddro/views"
	"ddro/views/systems"
)

func (p *Pane) canGuide() bool {
	_, can := systems.ToggleGuide(p.world, p.checkpoint().System)
	return can
}

func (p *Pane) toggleGuide(string) views.Intent {
	p.system, _ = systems.ToggleGuide(p.world, p.checkpoint().System)
	return p.ask()
}
