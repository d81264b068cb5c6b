package catalog

import (
	"fmt"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/scheme"
	"ddro/engine/run"
)

// Runs and docid tables are named by hashes of what shapes them, and stored runs are found by those
// names, so what goes into them must never change. Where and how fast a run computes, and how it is
// later searched, do not shape it.

// shapeKeys lists the settings that shape a run of some kind, those of the runs before it included.
func shapeKeys(kind run.Kind, s config.Config) []string {
	keys := []string{"seed", "train.dev_checks", "train.dev_queries", "train.dev_beams"}
	if kind == run.SFT || s.DDRO.Reference == "" {
		keys = slices.Concat(keys, scheme.Settings(s), []string{"model", "pseudo", "sft", "bm25.stem"})
	}
	if kind != run.SFT {
		keys = append(keys, "ddro", "bm25", "sft.learning_rate", "sft.embedding_learning_rate", "sft.weight_decay")
	}
	if kind == run.Control {
		keys = append(keys, "control", "model.dropout", "pseudo", "sft")
	}
	return keys
}

// differences lists the settings that shape a run and are not today's.
func differences(m run.Manifest, today config.Config) []string {
	keys := shapeKeys(m.Kind, m.Settings)
	return slices.DeleteFunc(config.Diff(m.Settings, today), func(setting string) bool {
		section, _, _ := strings.Cut(setting, ".")
		return !slices.Contains(keys, setting) && !slices.Contains(keys, section)
	})
}

// DocidsName is the folder under prepared/ for these settings and today's data.
func (c *Catalog) DocidsName(s config.Config) (string, error) {
	parts := []any{c.data.Documents, s.Assignments(scheme.Settings(s)...)}
	if s.Model.Base == "" {
		parts = append(parts, c.data.Train) // the training queries' words are in the vocabulary
	}
	var vectors string
	var err error
	if encoder, needed := scheme.EncoderRun(s); needed {
		vectors, err = c.hash(run.Manifest{Kind: run.SFT, Settings: encoder})
	} else if scheme.Embeds(s) {
		vectors, err = c.dir.Digest("docid.embeddings", s.Docid.Embeddings)
	}
	return s.Docid.Kind + "-" + cache.Key(append(parts, vectors)...)[:8], err
}

// hash identifies the run that a manifest's kind, settings and predecessors give on today's data.
func (c *Catalog) hash(m run.Manifest) (string, error) {
	s := m.Settings
	parts := []any{m.Kind, c.data.Documents, c.data.Train, c.data.Dev, hashOf(m.Parent), hashOf(m.Matches), s.Assignments(shapeKeys(m.Kind, s)...)}
	if m.Kind == run.SFT {
		docids, err := c.DocidsName(s)
		if err != nil {
			return "", err
		}
		parts = append(parts, docids)
	}
	inputs, err := c.inputs(m.Kind, s)
	return cache.Key(append(parts, inputs...)...)[:8], err
}

// inputs identifies the files and systems that a run's settings name.
func (c *Catalog) inputs(kind run.Kind, s config.Config) ([]any, error) {
	if kind != run.DDRO {
		pseudo, err := c.dir.Digest("pseudo.file", s.Pseudo.File)
		return []any{pseudo}, err
	}
	triples, err := c.dir.Digest("ddro.triples", s.DDRO.Triples)
	if err != nil {
		return nil, err
	}
	teacher, err := c.System("ddro.teacher", s.DDRO.Teacher)
	if err != nil {
		return nil, err
	}
	negatives, err := c.System("ddro.negatives_from", s.DDRO.NegativesSystem())
	if negatives.Key != "" {
		return []any{triples, teacher.Key, negatives.Key}, err
	}
	return []any{triples, teacher.Key}, err
}

// hashOf cuts the name off a run's ID.
func hashOf(id string) string { return id[strings.LastIndex(id, "-")+1:] }

// current reports whether today's data and files would give this very run.
func (c *Catalog) current(r *run.Run) bool {
	hash, err := c.hash(r.Manifest)
	return err == nil && hash == hashOf(r.ID)
}

// CheckUnchanged refuses to go on with a run whose data or files have changed since it was begun.
func (c *Catalog) CheckUnchanged(r *run.Run) error {
	if changed := c.ChangedData(r); changed != "" {
		return fmt.Errorf("the %s have changed since %s was begun: restore them to go on with it, or run \"ddro train\" to make new runs", changed, r.ID)
	}
	hash, err := c.hash(r.Manifest)
	if err == nil && hash != hashOf(r.ID) {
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

// WhyNew names the data whose change has made an SFT run take an older one's place, if any has.
func (c *Catalog) WhyNew(r *run.Run) string {
	for _, old := range slices.Backward(c.list().runs) {
		changed := c.ChangedData(old)
		if r.Kind == run.SFT && old.Kind == run.SFT && changed != "" && len(differences(old.Manifest, r.Settings)) == 0 {
			return fmt.Sprintf("The %s have changed since %s was trained, so this is a new run.", changed, old.ID)
		}
	}
	return ""
}
