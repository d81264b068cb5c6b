package engine

import (
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/cache"
	"ddro/engine/run"
)

// Runs and docid tables are named by hashes of what shapes them, and stored runs are found by those
// names, so what goes into them must never change. Where and how fast a run computes, and how it is
// later searched, do not shape it.

// vocabularyKeys lists the settings that shape the tokenizer and TU's docids.
func vocabularyKeys(c config.Config) []string {
	if c.Model.Base != "" {
		return []string{"model.base"}
	}
	return []string{"model.base", "model.words"}
}

func docidKeys(c config.Config) []string {
	keys := append(vocabularyKeys(c), "docid.kind", "docid.unique")
	if c.Docid.Kind == "tu" {
		return append(keys, "docid.max_tokens")
	}
	return append(keys, "seed", "docid.parts", "docid.codes", "docid.encoder", "docid.embeddings")
}

// shapeKeys lists the settings that shape a run of some kind, those of the runs before it included.
func shapeKeys(kind run.Kind, c config.Config) []string {
	keys := []string{"seed", "train.dev_checks", "train.dev_queries", "train.dev_beams"}
	if kind == run.SFT || c.DDRO.Reference == "" {
		keys = slices.Concat(keys, docidKeys(c), []string{"model", "pseudo", "sft", "bm25.stem"})
	}
	if kind != run.SFT {
		keys = append(keys, "ddro", "bm25", "sft.learning_rate", "sft.embedding_learning_rate", "sft.weight_decay")
	}
	if kind == run.Control {
		keys = append(keys, "control", "model.dropout", "pseudo", "sft")
	}
	return keys
}

// shapes reports whether a setting is among some keys and sections.
func shapes(keys []string, setting string) bool {
	section, _, _ := strings.Cut(setting, ".")
	return slices.Contains(keys, setting) || slices.Contains(keys, section)
}

// embedsWithTU reports whether PQ's embeddings come from the encoder of a TU run.
func embedsWithTU(c config.Config) bool {
	return c.Docid.Kind == "pq" && c.Docid.Encoder == "" && c.Docid.Embeddings == ""
}

func asTU(c config.Config) config.Config {
	c.Docid.Kind = "tu"
	return c
}

// docidsName is the folder under prepared/ for these settings and today's data.
func (w *Workspace) docidsName(c config.Config) (string, error) {
	data := w.corpus.Fingerprint()
	parts := []any{data.Documents, c.Assignments(docidKeys(c)...)}
	if c.Model.Base == "" {
		parts = append(parts, data.Train) // the training queries' words are in the vocabulary
	}
	var source string
	var err error
	if embedsWithTU(c) {
		source, err = w.hash(run.Manifest{Kind: run.SFT, Settings: asTU(c)})
	} else if c.Docid.Kind == "pq" {
		source, err = w.digest("docid.embeddings", c.Docid.Embeddings)
	}
	return c.Docid.Kind + "-" + cache.Key(append(parts, source)...)[:8], err
}

// hash identifies the run that a manifest's kind, settings and predecessors give on today's data.
func (w *Workspace) hash(m run.Manifest) (string, error) {
	c, data := m.Settings, w.corpus.Fingerprint()
	parts := []any{m.Kind, data.Documents, data.Train, data.Dev, hashOf(m.Parent), hashOf(m.Matches), c.Assignments(shapeKeys(m.Kind, c)...)}
	files := [][2]string{{"pseudo.file", c.Pseudo.File}}
	switch m.Kind {
	case run.SFT:
		docids, err := w.docidsName(c)
		if err != nil {
			return "", err
		}
		parts = append(parts, docids)
	case run.DDRO:
		files = [][2]string{{"ddro.triples", c.DDRO.Triples}, {"ddro.teacher", teacherFile(c)}}
	}
	for _, file := range files {
		digest, err := w.digest(file[0], file[1])
		if err != nil {
			return "", err
		}
		parts = append(parts, digest)
	}
	return cache.Key(parts...)[:8], nil
}

// hashOf cuts the name off a run's ID.
func hashOf(id string) string { return id[strings.LastIndex(id, "-")+1:] }

// changedData names what a run learnt from and has since changed, as in "documents and dev queries".
func (w *Workspace) changedData(r *run.Run) string {
	now := w.corpus.Fingerprint()
	now.Test = r.Data.Test
	return strings.Join(now.Changed(r.Data), " and ")
}
