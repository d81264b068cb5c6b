package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/scheme"
	"ddro/engine/run"
)

const (
	// LongestLabel is in bytes. A label that would be longer gives way to the run's ID.
	LongestLabel = 80
	// encoderLabel is that of the SFT run whose encoder embeds the documents for today's docids.
	encoderLabel = "tu-sft"
)

var (
	plainValue   = regexp.MustCompile(`^[\w.+-]*$`)
	trainedLabel = regexp.MustCompile(`^(ddro|taught|tu-sft|(sft|control)(-(seed|beta)-\d.*)?|beta-\d.*)$`)
)

// IsTrainedLabel reports whether a name is of the kind that runs trained here are given.
func IsTrainedLabel(name string) bool { return trainedLabel.MatchString(name) }

// Label is the shortest name that means this run today. "sft", "ddro" and "control" are the runs of
// today's settings; another is named by how it differs, as in "beta-0.2", or else by its ID.
func (c *Catalog) Label(r *run.Run) string {
	if r.IsLast() {
		return c.Label(r.Whole()) + run.LastSuffix
	}
	l := c.recent()
	if l.byID[r.ID] == nil {
		l = c.list()
	}
	return c.label(l, r)
}

func (c *Catalog) label(l *listing, r *run.Run) string {
	c.assignLabels(l)
	return cmp.Or(l.labels[r.ID], r.ID)
}

// assignLabels names the runs, once. A run that loses its name to one with another
// length penalty has its own penalty added.
func (c *Catalog) assignLabels(l *listing) {
	l.labelled.Do(func() {
		l.labels, l.byLabel = map[string]string{}, map[string]*run.Run{}
		rivals := map[string][]*run.Run{}
		for _, r := range l.runs {
			if name, ok := l.byID[r.ID].describe(); ok {
				rivals[name] = append(rivals[name], r)
			}
		}
		for name, runs := range rivals {
			for i, r := range c.byClaim(runs, l) {
				label := name
				if i > 0 && r.Kind.TrainedHere() {
					label = withLengthPenalty(name, r, l.byLabel[name])
				}
				if l.byLabel[label] == nil && len(label) <= LongestLabel {
					l.labels[r.ID], l.byLabel[label] = label, r
				}
			}
		}
	})
}

// byClaim orders runs that would have one name: first those on today's documents, then those that
// today's queries and files would give, then those with today's length penalty, then the newest.
// A taught run gives way to an import, and an unfinished update to the run that it updates.
func (c *Catalog) byClaim(runs []*run.Run, l *listing) []*run.Run {
	if len(runs) == 1 {
		return runs
	}
	claims := map[*run.Run]int{}
	for _, r := range runs {
		if r.Kind == run.Taught || r.Updates != "" && r.State() != run.Done {
			claims[r] = -1
			continue
		}
		if !c.Outdated(r) {
			claims[r] += 4
		}
		if c.current(r, l) {
			claims[r] += 2
		}
		if r.Kind.TrainedHere() && r.Settings.Search.LengthPenalty == l.today.Search.LengthPenalty {
			claims[r]++
		}
	}
	slices.Reverse(runs)
	slices.SortStableFunc(runs, func(a, b *run.Run) int { return claims[b] - claims[a] })
	return runs
}

func withLengthPenalty(name string, r, holder *run.Run) string {
	if holder == nil || r.Settings.Search.LengthPenalty == holder.Settings.Search.LengthPenalty {
		return name
	}
	value, _ := r.Settings.Get(lengthPenaltyKey)
	return name + "-" + lengthPenaltyKey + "-" + value
}

// describe names a run by how it differs from today's settings: "ddro", "beta-0.2", "sft-seed-1". It
// reports false if those differences cannot all be spelt in a name.
func describe(m run.Manifest, today config.Config) (string, bool) {
	if !m.Kind.TrainedHere() {
		return m.Name, true
	}
	if encoder, needed := scheme.EncoderRun(today); needed && m.Kind == run.SFT && len(differences(m, encoder))+len(m.Retired) == 0 {
		return encoderLabel, true
	}
	keys, words := differences(m, today), []string{string(m.Kind)}
	if m.Kind == run.DDRO && len(keys)+len(m.Retired) > 0 { // a trial's name starts with its β
		others := slices.DeleteFunc(keys, func(key string) bool { return key == "ddro.beta" })
		keys, words = append([]string{"ddro.beta"}, others...), nil
	}
	var assignments []string
	for _, key := range keys {
		value, _ := m.Settings.Get(key)
		assignments = append(assignments, key+"="+value)
	}
	for _, assignment := range append(assignments, m.Retired...) {
		key, value, _ := strings.Cut(assignment, "=")
		if !plainValue.MatchString(value) {
			return string(m.Kind), false
		}
		if value == "" {
			value = "none"
		}
		words = append(words, strings.TrimPrefix(key, "ddro."), value)
	}
	if name := strings.Join(words, "-"); len(name) <= LongestLabel {
		return name, true
	}
	return string(m.Kind), false
}

// Run finds a run by its label or its ID, either of which may end in run.LastSuffix. Where there is
// none, the error matches run.ErrNoCheckpoint if training would make it.
func (c *Catalog) Run(name string) (*run.Run, error) {
	whole, last := run.CutLast(name)
	r, err := c.wholeRun(whole)
	switch {
	case err != nil || !last:
		return r, err
	case !r.Kind.HasModel():
		return nil, fmt.Errorf("%s is a run file, and has no checkpoints", whole)
	}
	return r.AtLast(), nil
}

func (c *Catalog) wholeRun(name string) (*run.Run, error) {
	l := c.recent()
	if beta, _ := l.today.Get("ddro.beta"); name == "beta-"+beta {
		name = "ddro"
	} else if name == "sft" && l.today.DDRO.Reference != "" {
		name = l.today.DDRO.Reference
	}
	if r := c.named(l, name); r != nil {
		return r, nil
	}
	l = c.list()
	if r := c.named(l, name); r != nil {
		return r, nil
	}
	if l.err != nil {
		return nil, l.err
	}
	if kind := run.Kind(name); kind.TrainedHere() {
		return nil, fmt.Errorf("%s %w%s: run \"ddro train\"", name, run.ErrNoCheckpoint, c.whyNotToday(kind, l))
	}
	if name == string(run.Taught) {
		return nil, errors.New(`nothing has been taught yet: run "ddro teach"`)
	}
	if slices.Contains(c.builtIn, name) {
		return nil, fmt.Errorf("%s is built in, and is no run", name)
	}
	var known []string
	for _, r := range l.runs {
		known = append(known, c.label(l, r))
	}
	return nil, fmt.Errorf("no run is called %q; the choices are %s", name, strings.Join(append(known, c.builtIn...), ", "))
}

func (c *Catalog) named(l *listing, name string) *run.Run {
	if r := l.withID(name); r != nil {
		return r
	}
	c.assignLabels(l)
	return l.byLabel[name]
}

// whyNotToday says why the newest run of a kind is not today's.
func (c *Catalog) whyNotToday(kind run.Kind, l *listing) string {
	for _, r := range slices.Backward(l.runs) {
		if r.Kind != kind {
			continue
		}
		if changed := c.ChangedData(r); changed != "" {
			return fmt.Sprintf(" for today's data (the %s have changed since %s was trained)", changed, r.ID)
		}
		return fmt.Sprintf(" for today's settings (%s differs in %s)", r.ID, strings.Join(differences(r.Manifest, l.today), ", "))
	}
	return ""
}
