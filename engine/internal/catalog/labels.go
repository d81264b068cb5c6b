package catalog

import (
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
	trainedLabel = regexp.MustCompile(`^(ddro|tu-sft|(sft|control)(-(seed|beta)-\d.*)?|beta-\d.*)$`)
)

// IsTrainedLabel reports whether a name is of the kind that runs trained here are given.
func IsTrainedLabel(name string) bool { return trainedLabel.MatchString(name) }

// Label is the shortest name that means this run today. "sft", "ddro" and "control" are the runs of
// today's settings; another is named by how it differs, as in "beta-0.2", or else by its ID.
func (c *Catalog) Label(r *run.Run) string { return c.label(c.list(), r) }

func (c *Catalog) label(l *listing, r *run.Run) string {
	l.labelled.Do(func() { l.labels = c.assignLabels(l.runs, l.today) })
	if label, ok := l.labels[r.ID]; ok {
		return label
	}
	return r.ID
}

// assignLabels names the runs on today's documents. Where several would have one name, it goes to the
// one that today's data would give, or failing that to the newest.
func (c *Catalog) assignLabels(runs []*run.Run, today config.Config) map[string]string {
	holders, heldByCurrent := map[string]*run.Run{}, map[string]bool{}
	for _, r := range runs {
		name, ok := describe(r.Manifest, today)
		if !ok || r.Data.Documents != c.data.Documents {
			continue
		}
		if current := c.current(r); current || !heldByCurrent[name] {
			holders[name], heldByCurrent[name] = r, current
		}
	}
	labels := map[string]string{}
	for name, r := range holders {
		labels[r.ID] = name
	}
	return labels
}

// describe names a run by how it differs from today's settings: "ddro", "beta-0.2", "sft-seed-1". It
// reports false if those differences cannot all be spelt in a name.
func describe(m run.Manifest, today config.Config) (string, bool) {
	if !m.Kind.TrainedHere() {
		return m.Name, true
	}
	if encoder, needed := scheme.EncoderRun(today); needed && m.Kind == run.SFT && len(differences(m, encoder)) == 0 {
		return encoderLabel, true
	}
	keys, words := differences(m, today), []string{string(m.Kind)}
	if m.Kind == run.DDRO && len(keys) > 0 { // a trial's name starts with its β
		others := slices.DeleteFunc(keys, func(key string) bool { return key == "ddro.beta" })
		keys, words = append([]string{"ddro.beta"}, others...), nil
	}
	for _, key := range keys {
		value, _ := m.Settings.Get(key)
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

// Run finds a run by its label or its ID. Where there is none, the error matches run.ErrNoCheckpoint
// if training would make it.
func (c *Catalog) Run(name string) (*run.Run, error) {
	l := c.list()
	if beta, _ := l.today.Get("ddro.beta"); name == "beta-"+beta {
		name = "ddro"
	} else if name == "sft" && l.today.DDRO.Reference != "" {
		name = l.today.DDRO.Reference
	}
	var known []string
	for _, r := range l.runs {
		label := c.label(l, r)
		if name == r.ID || name == label {
			return r, nil
		}
		known = append(known, label)
	}
	if l.err != nil {
		return nil, l.err
	}
	if kind := run.Kind(name); kind.TrainedHere() {
		return nil, fmt.Errorf("%s %w%s: run \"ddro train\"", name, run.ErrNoCheckpoint, c.whyNotToday(kind, l))
	}
	return nil, fmt.Errorf("no run is called %q; the choices are %s", name, strings.Join(append(known, c.builtIn...), ", "))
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
