package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"

	"github.com/google/renameio/v2"

	"ddro/engine/config"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// originalFile is ddro.toml as format 1 left it. Runs are migrated by what it says.
const originalFile = "ddro.format1.toml"

// Settings are a workspace's ddro.toml in the current format.
type Settings struct {
	// Outdated means that they still have format 1's defaults.
	Outdated bool
	// Migrated means that the workspace is of format 1, or once was.
	Migrated bool

	dir      workdir.Dir
	document *config.Document
	unsaved  bool
}

// ReadSettings reads ddro.toml, and migrates it in memory if it is of format 1.
func ReadSettings(dir workdir.Dir) (Settings, error) {
	d, err := config.ReadDocument(dir.Settings())
	if err != nil {
		return Settings{}, err
	}
	s := Settings{dir: dir, document: d, unsaved: isFormat1(dir, d)}
	if s.unsaved {
		s.document, err = complete(dir, d)
		if err != nil {
			return Settings{}, err
		}
	}
	_, missing := os.Stat(dir.Path(originalFile))
	s.Outdated = s.document.Version(config.DefaultsKey) == 1
	s.Migrated = s.Outdated || missing == nil
	return s, nil
}

// isFormat1 takes a file that does not give its format to be of format 1 if that made the workspace's
// runs, or if it sets what no later format has. Any other was just written by hand.
func isFormat1(dir workdir.Dir, d *config.Document) bool {
	if format := d.Version(config.FormatKey); format != 0 {
		return format == 1
	}
	gone, _ := retired() // complete reports what is wrong
	for key := range d.Values() {
		if _, isRetired := gone[key]; isRetired {
			return true
		}
	}
	runs, _ := run.List(dir.Runs())
	return len(runs) > 0 && !slices.ContainsFunc(runs, func(r *run.Run) bool { return r.Format > 1 })
}

// complete writes each missing setting with the value that it had, and takes out those that are retired.
func complete(dir workdir.Dir, d *config.Document) (*config.Document, error) {
	given := values(d.Values())
	missing, err := presetValues(given.presetName())
	if err != nil {
		_, misspelt := d.Config() // which names the line
		return nil, cmp.Or(misspelt, err)
	}
	if runs, _ := run.List(dir.Runs()); len(runs) == 0 {
		missing["data.resplit"] = false // nothing has learnt from the old split
	}
	maps.DeleteFunc(missing, func(key string, _ any) bool { return given[key] != nil })
	missing[config.FormatKey], missing[config.DefaultsKey] = config.Format, 1

	gone, err := retired()
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(gone)) {
		d, err = d.Remove(key, "no longer a setting")
		if err != nil {
			return nil, err
		}
	}
	if err := d.Check(); err != nil {
		return nil, err // while the lines are still those of the user's file
	}
	return d.Set(missing)
}

// With gives the settings under some assignments. While they have format 1's defaults, a preset among
// the assignments is format 1's too, so that it finds the runs that it made.
func (s Settings) With(assignments ...string) (config.Config, error) {
	c, err := s.document.Config()
	if err != nil {
		return c, err
	}
	next, err := c.With(assignments...)
	if !s.Outdated || err != nil || next.Preset == c.Preset {
		return next, err
	}
	from, missingFrom := Preset(c.Preset)
	to, missingTo := Preset(next.Preset)
	if missingFrom != nil || missingTo != nil {
		return next, nil //nolint:nilerr // a preset that came later has only today's meaning
	}
	return c.Rebase(from, to).With(assignments...)
}

// Save stores what ReadSettings migrated, if anything, and the original beside it.
func (s Settings) Save() error {
	if !s.unsaved {
		return nil
	}
	original, err := os.ReadFile(s.dir.Settings())
	if err != nil {
		return err
	}
	// It is read again, since another process may have migrated it meanwhile.
	if d, err := config.ReadDocument(s.dir.Settings()); err != nil || d.Version(config.FormatKey) > 1 {
		return err
	}
	info, err := os.Stat(s.dir.Settings())
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(s.dir.Path(originalFile), original, info.Mode().Perm(), renameio.WithTempDir(string(s.dir))); err != nil {
		return err
	}
	return s.document.Save()
}

// Upgrade returns settings in which each that has format 1's default takes its value in defaults, under
// some assignments, and the document that says so.
func (s Settings) Upgrade(defaults config.Config, assignments ...string) (config.Config, *config.Document, error) {
	before, err := s.document.Config()
	if err != nil || !s.Outdated {
		return before, s.document, err
	}
	old, err := Preset(before.Preset)
	if err != nil {
		return before, nil, err
	}
	after, err := before.Rebase(old, defaults).With(assignments...)
	if err != nil {
		return before, nil, err
	}
	changed := after.Values(config.Diff(before, after))
	changed[config.DefaultsKey] = config.Format
	d, err := s.document.Set(changed)
	return after, d, err
}

// Replace stores a document that was made from these settings, unless the file has been edited meanwhile.
func (s Settings) Replace(d *config.Document) error {
	now, err := ReadSettings(s.dir)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(now.document, s.document) {
		return fmt.Errorf("%s has been edited meanwhile: try again", s.dir.Settings())
	}
	return d.Save()
}

// original gives every setting as it stood when format 1 last had the workspace, or nil if it never did.
func original(dir workdir.Dir) (values, error) {
	d, err := config.ReadDocument(dir.Settings())
	if err == nil && d.Version(config.FormatKey) > 1 {
		d, err = config.ReadDocument(dir.Path(originalFile))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	given := values(d.Values())
	all, err := presetValues(given.presetName())
	if err != nil {
		return nil, err
	}
	maps.Copy(all, given)
	return all, nil
}
