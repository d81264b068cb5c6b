package app

import (
	"ddro/app/internal/dialog"
	"ddro/views"
)

// showMenu opens a menu. The intent of the item that is chosen counts as the pane's.
func (m *model) showMenu(pane int, menu views.Menu) { m.dialog, m.dialogPane = dialog.Menu(menu), pane }

func (m *model) showHelp() { m.dialog = dialog.Help(tabs[m.tab].name, m.keyGroups) }

func (m *model) keyGroups() dialog.KeyGroups {
	groups := dialog.KeyGroups{Global: m.keys()}
	for _, b := range m.pane().Keys() {
		if m.world.Open && b.Applies(m.pane().Focus()) {
			groups.Here = append(groups.Here, b)
		} else {
			groups.Others = append(groups.Others, b)
		}
	}
	return groups
}

// resolve acts on what came of a key or a click in the dialog.
func (m *model) resolve(r dialog.Result) {
	if r.Closed {
		m.dialog = nil
	}
	if r.Chosen != nil {
		m.carryOut(m.dialogPane, r.Chosen())
	}
}
