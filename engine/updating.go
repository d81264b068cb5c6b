package engine

import (
	"context"
	"strings"

	"ddro/engine/internal/retriever"
)

// Updating carries a workspace's runs over a change of its documents.
type Updating struct {
	calls   *calls
	systems *systems
}

// Updating gives the workspace's.
func (w *Workspace) Updating() Updating { return Updating{w.calls, w.systems} }

// Note says what was added, edited and removed since a system was trained. It is empty if nothing was.
func (u Updating) Note(system string) string {
	note, _ := whileOpen(context.Background(), u.calls, func(context.Context) (string, error) {
		if r, err := u.systems.catalog.Run(system); err == nil { // named would read a run file
			return strings.Join(u.systems.tables.outdatedNotes(r), " "), nil
		}
		r, err := u.systems.named(system)
		if trained, ok := r.(retriever.Trained); ok && err == nil {
			return strings.Join(u.systems.tables.outdatedNotes(trained.Runs()...), " "), nil
		}
		return "", err
	})
	return note
}
