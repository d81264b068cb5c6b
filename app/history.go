package app

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"

	"ddro/app/internal/history"
	"ddro/views"
)

// saveHistory keeps the questions that were asked for the next start. It is called once the update loop has ended.
func (m *model) saveHistory() error {
	if m.backend == nil {
		return nil
	}
	m.pane().Update(views.Hidden{}) // so that it remembers the query in its box
	if slices.Equal(m.world.History, m.savedHistory) {
		return nil
	}
	err := history.Save(m.workspace.Dir(), m.world.History)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return nil // a read-only workspace keeps none
	}
	return err
}
