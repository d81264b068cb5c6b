package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// A Run is what can be told of a run of format 1.
type Run struct {
	// Manifest has every setting of today's, and no keys yet.
	run.Manifest
	// SameFiles means that the files that its settings name are still those that it was made with.
	SameFiles bool
	// Generated is the folder under prepared/ that holds any queries that were generated for it.
	Generated string
}

// ReadRun reads a run of format 1 for the current format.
func ReadRun(dir workdir.Dir, r *run.Run) (Run, error) {
	stored, err := storedSettings(r)
	if err != nil {
		return Run{}, err
	}
	added, err := layers("added")
	if err != nil {
		return Run{}, err
	}
	old := Run{Manifest: r.Manifest, SameFiles: true}
	old.Settings, err = r.Settings.WithValues(added)
	if err != nil || !r.Kind.TrainedHere() {
		return old, err
	}
	old.TeacherLabels = r.Kind == run.Control && r.Settings.DDRO.Teacher != ""
	h := hasher{dir, r.Data}
	hash, unreadable := h.run(r.Manifest, stored)
	old.SameFiles, old.Generated = unreadable == nil && hash == hashOf(r.ID), h.generated(stored)

	workspace, err := original(dir)
	if err != nil || workspace == nil {
		return old, err
	}
	old.Retired = retiredDifferences(r.Kind, stored, workspace)
	return old, old.takeLengthPenalty(workspace)
}

// storedSettings reads a manifest's settings, those that no longer exist included.
func storedSettings(r *run.Run) (values, error) {
	var manifest struct{ Settings map[string]any }
	if _, err := toml.DecodeFile(run.ManifestPath(r.Dir), &manifest); err != nil {
		return nil, err
	}
	stored := values{}
	for name, value := range manifest.Settings {
		section, isSection := value.(map[string]any)
		if !isSection {
			stored[name] = value
		}
		for key, value := range section {
			stored[name+"."+key] = value
		}
	}
	return stored, nil
}

// retiredDifferences assigns the settings that no longer exist, and that made a run another than the
// workspace's own.
func retiredDifferences(kind run.Kind, stored, workspace values) (differences []string) {
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		same := strings.EqualFold(fmt.Sprint(stored[key]), fmt.Sprint(workspace[key]))
		if !same && !config.IsSetting(key) && isAmong(key, shapeKeys(kind, stored)) {
			differences = append(differences, config.Assignment(key, stored[key]))
		}
	}
	return differences
}

// takeLengthPenalty gives a run the workspace's, or else it would be trained again: in format 1 one run
// served under any. A run from an imported checkpoint has the checkpoint's, then as now.
func (r *Run) takeLengthPenalty(workspace values) error {
	if r.Kind != run.SFT && r.Settings.DDRO.Reference != "" {
		return nil
	}
	const key = "search.length_penalty"
	was := r.Settings.Search.LengthPenalty
	settings, err := r.Settings.WithValues(values{key: workspace[key]})
	if settings != r.Settings {
		r.Settings, r.Remark = settings, fmt.Sprintf("Until it was migrated from format 1, its dev checks used %s = %g.", key, was)
	}
	return err
}

// Learnt gives the wordings that a run of format 1 was trained on. It recorded only a hash of its
// training queries: if no split of today's has that hash, today's training queries are the best guess.
func Learnt(r *run.Run, c *corpus.Corpus) (learnt corpus.Wordings, certain bool) {
	switch today := c.Fingerprint(); r.Data.Train {
	case today.Train:
		return corpus.WordingsOf(c.Candidates()), true
	case today.Dev:
		return corpus.WordingsOf(c.Split(corpus.Dev)), true
	case today.Test:
		return corpus.WordingsOf(c.Split(corpus.Test)), true
	case corpus.NoQueries():
		return corpus.Wordings{}, true
	}
	return corpus.WordingsOf(c.Candidates()), false
}
