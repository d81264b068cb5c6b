package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"ddro/engine"
	"ddro/engine/team"
)

// afterLoss is how long a process has to save and say why it ends, once another is lost. It may be
// in a long step, or waiting for ever in a collective.
const afterLoss = 10 * time.Second

// inTeam is inWorkspace for work that several processes may share. Only the first calls work.
func (c *call) inTeam(locate func() (team.Place, error), work func(context.Context, *engine.Workspace) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		place, err := locate()
		if err != nil {
			return wrongCall{err}
		}
		stderr := c.progress
		if !place.First() {
			c.progress = newProgressLine(io.Discard)
		}
		return c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) error {
			if place.Size == 1 {
				return work(ctx, w)
			}
			group, err := w.Training().Join(ctx, place)
			if err != nil {
				return err
			}
			defer group.Close()
			defer exitAfterLoss(group, stderr)()
			if !place.First() {
				return w.Training().Assist(group)
			}
			if err := work(group.Context(), w); err != nil {
				return cmp.Or(explainLoss(group.Lost()), err)
			}
			return nil
		})(cmd, args)
	}
}

func explainLoss(lost error) error {
	if lost == nil {
		return nil
	}
	return fmt.Errorf("%w\ntrain again, with any number of processes, to resume from the last checkpoint", lost)
}

// exitAfterLoss ends the process if it outlives its team, until stop is called.
func exitAfterLoss(group *team.Team, stderr *progressLine) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		<-group.Ended()
		select {
		case <-stopped:
		case <-time.After(afterLoss):
			stderr.say("ddro: %v", explainLoss(group.Lost()))
			group.Close()
			os.Exit(1)
		}
	}()
	return func() { close(stopped) }
}
