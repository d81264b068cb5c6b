package stage

import (
	"errors"
	"fmt"

	"ddro/engine/config"
	"ddro/engine/internal/scheme"
	"ddro/engine/run"
)

var errNoEncoder = fmt.Errorf("these docids come from the encoder of a TU run, which %w: run \"ddro train\"", run.ErrNoCheckpoint)

// encoderRun gives the TU run whose encoder embeds the documents, or nil if the settings need none.
func (p *Planner) encoderRun(c config.Config) (*run.Run, error) {
	settings, needed := scheme.EncoderRun(c)
	if !needed {
		return nil, nil
	}
	r, err := p.Catalog.Find(run.Manifest{Kind: run.SFT, Settings: settings})
	if r == nil && err == nil {
		return nil, errNoEncoder
	}
	return r, err
}

// EncoderCheckpoint gives the folder of the encoder that the settings' docids wait for, if they wait
// for one. Until that is trained the error matches run.ErrNoCheckpoint.
func (p *Planner) EncoderCheckpoint(c config.Config) (string, error) {
	r, err := p.encoderRun(c)
	if r == nil {
		return "", err
	}
	best, saved := r.Best()
	if !saved || p.Catalog.State(r) != run.Done {
		return "", errNoEncoder
	}
	return best.Dir, r.CheckModel(best)
}

// needs lists the runs that must be done before this one can train.
func (p *Planner) needs(r *run.Run) ([]*run.Run, error) {
	var needed []*run.Run
	for _, id := range []string{r.Parent, r.Matches} {
		if id == "" {
			continue
		}
		other, err := p.Catalog.Run(id)
		if err != nil {
			return nil, fmt.Errorf("%s follows from another run: %w", r.ID, err)
		}
		needed = append(needed, other)
	}
	if r.Updates != "" {
		return needed, nil
	}
	if r.Kind == run.DDRO {
		for _, name := range []string{r.Settings.DDRO.Teacher, r.Settings.DDRO.NegativesSystem()} {
			// A system that has gone is reported when the run is trained.
			system, _ := p.Catalog.System("", name)
			needed = append(needed, system.Runs()...)
		}
	}
	if r.Kind == run.SFT && !p.HasDocids(r.Docids) {
		encoder, err := p.encoderRun(r.Settings)
		if encoder == nil {
			return needed, err
		}
		needed = append(needed, encoder)
	}
	return needed, nil
}

// lineage lists some runs with all that they need, each once and after those that it needs.
func (p *Planner) lineage(runs ...*run.Run) ([]*run.Run, error) {
	var ordered []*run.Run
	seen := map[string]bool{}
	var visit func(r *run.Run) error
	visit = func(r *run.Run) error {
		r = r.Whole()
		if seen[r.ID] {
			return nil
		}
		seen[r.ID] = true
		needed, err := p.needs(r)
		for _, other := range needed {
			err = errors.Join(err, visit(other))
		}
		ordered = append(ordered, r)
		return err
	}
	for _, r := range runs {
		if err := visit(r); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}
