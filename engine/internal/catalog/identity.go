package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/scheme"
	"ddro/engine/run"
)

// A run is looked up by a key that its manifest stores: a hash of all that shapes it. Where and how fast
// it computes do not. To change what goes into a key, migrate the stored runs.

// lengthPenaltyKey shapes a run, as it chooses the best checkpoint. But any run can be searched under
// any penalty, so it is no part of a run's name unless two runs differ in nothing else.
const lengthPenaltyKey = "search.length_penalty"

// shapeKeys lists the settings that shape a run that is trained here, those of the runs before it included.
func shapeKeys(kind run.Kind, s config.Config) []string { return s.Shaping(config.Product(kind)) }

// differences lists the settings that shape a run and are not today's, but for the length penalty.
func differences(m run.Manifest, today config.Config) []string {
	keys := shapeKeys(m.Kind, m.Settings)
	return slices.DeleteFunc(config.Diff(m.Settings, today), func(key string) bool {
		return key == lengthPenaltyKey || !slices.Contains(keys, key)
	})
}

// identify fills in a manifest's inputs and keys, from its kind, data, settings and predecessors.
func (c *Catalog) identify(m run.Manifest, l *listing) (run.Manifest, error) {
	keys := shapeKeys(m.Kind, m.Settings)
	var err error
	m.Inputs, err = identifyInputs(m.Settings, keys, c.identifier(l))
	if err == nil && m.Kind == run.SFT {
		m.DocidsKey, err = c.docidsKey(m, l)
	}
	if err != nil {
		return run.Manifest{}, err
	}
	retired := m.Retired
	if m.Kind == run.Control {
		retired = nil // its DDRO run has them
	}
	m.Key = cache.Key(m.Kind, m.Data.Documents, m.Data.Train, m.Data.Dev, m.Parent, m.Matches, m.DocidsKey,
		m.Settings.Assignments(keys...), retired, m.Inputs)
	if m.Updates != "" {
		return identifyUpdate(m), nil
	}
	return m, nil
}

// docidsKey identifies the table of an SFT run.
func (c *Catalog) docidsKey(m run.Manifest, l *listing) (string, error) {
	s := m.Settings
	keys := s.Shaping(config.Docids)
	inputs, err := identifyInputs(s, keys, c.identifier(l))
	if err != nil {
		return "", err
	}
	parts := []any{m.Data.Documents, s.Assignments(keys...), m.Retired, inputs}
	if s.Model.Base == "" {
		parts = append(parts, m.Data.Train) // the training queries' words are in the vocabulary
	}
	if settings, needed := scheme.EncoderRun(s); needed {
		m.Settings = settings
		m, err = c.identify(m, l)
		parts = append(parts, m.Key)
	}
	return cache.Key(parts...), err
}

// importedKeys are the settings that an import pins.
var importedKeys = []string{"precision", "search.beams", lengthPenaltyKey, "model.scoring", "model.output_scaling", "model.input_tokens"}

// adoptedKey identifies a run from outside. A checkpoint's docids are named by its content, and a run
// file's content is in hash.
func adoptedKey(m run.Manifest, hash string) string {
	if m.Kind == run.Imported {
		return cache.Key(m.Kind, m.Name, m.Docids, m.Settings.Assignments(importedKeys...))
	}
	return cache.Key(m.Kind, m.Name, hash)
}

// DocidsName is the folder under prepared/ for these settings and today's data.
func (c *Catalog) DocidsName(s config.Config) (string, error) {
	l := c.list()
	key, err := c.docidsKey(run.Manifest{Kind: run.SFT, Data: c.data, Settings: s}, l)
	if err != nil {
		return "", err
	}
	for _, r := range l.runs {
		if r.DocidsKey == key {
			return r.Docids, nil
		}
	}
	return s.Docid.Kind + "-" + key[:8], nil
}

// GeneratedName is the folder under prepared/ for a generator's queries. They take hours on a large
// corpus, so they do not depend on the seed, and every run shares them.
func (c *Catalog) GeneratedName(s config.Config) (string, error) {
	inputs, err := identifyInputs(s, []string{generatorKey}, c.identifier(c.recent()))
	return generatedName(c.data.Documents, s.Pseudo, inputs[generatorKey]), err
}

func generatedName(documents string, p config.Pseudo, digest string) string {
	return "queries-" + cache.Key(documents, p.Generator+digest, p.Prompt, p.TopK, p.PerDocument)[:8]
}

// CheckUnchanged refuses to go on with a run whose data or files have changed since it was begun.
func (c *Catalog) CheckUnchanged(r *run.Run) error {
	if changed := c.ChangedData(r); changed != "" {
		return fmt.Errorf("the %s have changed since %s was begun: restore them to go on with it, or run \"ddro train\" to make new runs", changed, r.ID)
	}
	inputs, err := identifyInputs(r.Settings, shapeKeys(r.Kind, r.Settings), c.identifier(c.list()))
	if err == nil && (r.Key == "" || !maps.Equal(inputs, r.Inputs)) {
		return fmt.Errorf("a file that its settings name has changed since %s was begun: restore it to go on, or run \"ddro train\" to make new runs", r.ID)
	}
	return err
}

// ChangedData names what a run learnt from and has since changed, as in "documents and dev queries".
func (c *Catalog) ChangedData(r *run.Run) string {
	now := c.data
	now.Test = r.Data.Test
	return strings.Join(now.Changed(r.Data), " and ")
}

// Outdated reports whether a run's model was trained on other documents than today's.
func (c *Catalog) Outdated(r *run.Run) bool {
	return r.Kind.HasModel() && r.Data.Documents != c.data.Documents
}

// WhyNew names the data whose change has made an SFT run take an older one's place, if any has.
func (c *Catalog) WhyNew(r *run.Run) string {
	for _, old := range slices.Backward(c.list().runs) {
		changed := c.ChangedData(old)
		if r.Kind == run.SFT && r.Updates == "" && old.Kind == run.SFT && changed != "" && len(differences(old.Manifest, r.Settings)) == 0 {
			return fmt.Sprintf("The %s have changed since %s was trained, so this is a new run.", changed, old.ID)
		}
	}
	return ""
}
