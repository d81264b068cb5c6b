package engine

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/run"
)

// A label that would be longer gives way to the run's ID.
const longestLabel = 80

// listing is the runs as last read. A manifest never changes, so it holds until the folder does.
type listing struct {
	entries []string
	runs    []*run.Run
	labels  map[string]string // by ID
}

// Runs lists the workspace's runs, oldest first. One that cannot be read is reported in the error,
// and the others are still returned.
func (w *Workspace) Runs() ([]*run.Run, error) {
	l, err := w.list()
	return slices.Clone(l.runs), err
}

func (w *Workspace) list() (listing, error) {
	var l listing
	entries, _ := os.ReadDir(w.path("runs")) // run.List reports what is wrong
	for _, entry := range entries {
		l.entries = append(l.entries, entry.Name())
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.listing.labels != nil && slices.Equal(l.entries, w.listing.entries) {
		return w.listing, nil
	}
	var err error
	l.runs, err = run.List(w.path("runs"))
	l.labels = w.assignLabels(l.runs, w.config)
	if err == nil {
		w.listing = l
	}
	return l, err
}

// assignLabels gives a name that several runs answer to the one trained on today's data, or failing
// that to the newest on today's documents.
func (w *Workspace) assignLabels(runs []*run.Run, today config.Config) map[string]string {
	holders, current := map[string]*run.Run{}, map[string]bool{}
	for _, r := range runs {
		name, ok := describe(r.Manifest, today)
		if !ok || r.Data.Documents != w.corpus.Fingerprint().Documents {
			continue
		}
		hash, _ := w.hash(r.Manifest) // a file that has gone matches nothing
		if exact := hash == hashOf(r.ID); exact || !current[name] {
			holders[name], current[name] = r, exact
		}
	}
	labels := map[string]string{}
	for name, r := range holders {
		labels[r.ID] = name
	}
	return labels
}

var plainValue = regexp.MustCompile(`^[\w.+-]*$`)

// differences lists the settings that shape a run and are not today's.
func differences(m run.Manifest, today config.Config) []string {
	keys := shapeKeys(m.Kind, m.Settings)
	return slices.DeleteFunc(config.Diff(m.Settings, today), func(key string) bool { return !shapes(keys, key) })
}

// describe names a run by how it differs from today's settings: "ddro", "beta-0.2", "sft-seed-1". It
// reports false if those differences cannot all be spelt in a name.
func describe(m run.Manifest, today config.Config) (string, bool) {
	if m.Kind == run.Imported || m.Kind == run.External {
		return m.Name, true
	}
	keys, words := differences(m, today), []string{string(m.Kind)}
	if m.Kind == run.SFT && embedsWithTU(today) && len(differences(m, asTU(today))) == 0 {
		return "tu-sft", true
	}
	if m.Kind == run.DDRO && len(keys) > 0 {
		words, keys = nil, append([]string{"ddro.beta"}, slices.DeleteFunc(keys, func(key string) bool { return key == "ddro.beta" })...)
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
	if name := strings.Join(words, "-"); len(name) <= longestLabel {
		return name, true
	}
	return string(m.Kind), false
}

// Label is the shortest name that means this run today. "sft", "ddro" and "control" are the runs of
// today's settings; another is named by how it differs, as in "beta-0.2", or else by its ID.
func (w *Workspace) Label(r *run.Run) string {
	l, _ := w.list()
	if label, ok := l.labels[r.ID]; ok {
		return label
	}
	return r.ID
}

// Run finds a run by its label or its ID. Where there is none, the error matches ErrNoCheckpoint if
// training would make it.
func (w *Workspace) Run(name string) (*run.Run, error) {
	l, unreadable := w.list()
	today := w.Config()
	if beta, _ := today.Get("ddro.beta"); name == "beta-"+beta {
		name = "ddro"
	} else if name == "sft" && today.DDRO.Reference != "" {
		name = today.DDRO.Reference
	}
	var known []string
	for _, r := range l.runs {
		if r.ID == name || name != "" && l.labels[r.ID] == name {
			return r, nil
		}
		known = append(known, w.Label(r))
	}
	if unreadable != nil {
		return nil, unreadable
	}
	if kind := run.Kind(name); kind == run.SFT || kind == run.DDRO || kind == run.Control {
		return nil, fmt.Errorf("%s %w%s: run \"ddro train\"", name, ErrNoCheckpoint, w.nearest(kind, l.runs))
	}
	return nil, fmt.Errorf("no run is called %q; the choices are %s", name, strings.Join(append(known, BM25), ", "))
}

// nearest says why the newest run of a kind is not today's.
func (w *Workspace) nearest(kind run.Kind, runs []*run.Run) string {
	for _, r := range slices.Backward(runs) {
		if r.Kind != kind {
			continue
		}
		if changed := w.changedData(r); changed != "" {
			return fmt.Sprintf(" for today's data (the %s have changed since %s was trained)", changed, r.ID)
		}
		return fmt.Sprintf(" for today's settings (%s differs in %s)", r.ID, strings.Join(differences(r.Manifest, w.Config()), ", "))
	}
	return ""
}

// withHash finds a run whatever it was called when it was made.
func (w *Workspace) withHash(hash string) (*run.Run, bool) {
	l, _ := w.list()
	at := slices.IndexFunc(l.runs, func(r *run.Run) bool { return hashOf(r.ID) == hash })
	if at < 0 {
		return nil, false
	}
	return l.runs[at], true
}
