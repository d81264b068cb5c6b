// Package run keeps runs on disk. A run is a folder with a manifest, an append-only event log and
// checkpoints. One trainer writes it through an Attempt, and any number of readers, on any host
// that sees the folder, watch it through a Follower.
package run

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"github.com/google/renameio/v2"

	"ddro/engine/config"
	"ddro/engine/corpus"
)

// Kind says how a run came to be.
type Kind string

// The kinds of run.
const (
	SFT      Kind = "sft"
	DDRO     Kind = "ddro"
	Control  Kind = "control"
	Taught   Kind = "taught"   // its parent, corrected by feedback
	Imported Kind = "imported" // a checkpoint trained elsewhere
	External Kind = "external" // someone's TREC run file
)

// Manifest says what a run is. Only a migration changes it once it is written.
type Manifest struct {
	Name      string    `toml:"name"`
	Kind      Kind      `toml:"kind"`
	Key       string    `toml:"key,omitempty"`        // a hash of all that shapes it, by which it is looked up
	Parent    string    `toml:"parent,omitempty"`     // the ID of the run that it starts from
	Matches   string    `toml:"matches,omitempty"`    // of a control: the ID of its DDRO run
	Updates   string    `toml:"updates,omitempty"`    // the ID of the run on earlier documents that it carries over
	Trial     bool      `toml:"trial,omitempty"`      // made by tune
	Docids    string    `toml:"docids,omitempty"`     // a folder's name under prepared/
	DocidsKey string    `toml:"docids_key,omitempty"` // of an SFT run: the key of that folder
	Learnt    string    `toml:"learnt,omitempty"`     // a file's name under prepared/: its training queries' wordings
	Split     string    `toml:"split,omitempty"`      // of a run file whose query ids other splits have too: the one that it is for
	Created   time.Time `toml:"created"`
	// Retired assigns the settings that no longer exist, and that set it apart from the workspace's other runs.
	Retired []string `toml:"retired,omitempty"`
	Remark  string   `toml:"remark,omitempty"` // what a migration could keep in no other field
	// TeacherLabels marks a control from format 1, which learnt the teacher's first choice for each of its queries.
	TeacherLabels bool `toml:"teacher_labels,omitempty"`

	Data     corpus.Fingerprint `toml:"data"`
	Inputs   map[string]string  `toml:"inputs,omitempty"` // by setting: a hash of the file, model or run that it names
	Settings config.Config      `toml:"settings"`
}

// Run is a run's folder.
type Run struct {
	ID     string // the folder's name, which never changes and says nothing that can be relied on
	Dir    string
	Format int // of the manifest as it was read
	Manifest

	whole *Run // see AtLast
}

const maxNameBytes = 100

// Create makes the run m.Name-suffix under runsDir, or returns it as it is if it exists. The folder
// appears whole or not at all. A zero m.Created becomes the present time.
func Create(runsDir string, m Manifest, suffix string) (*Run, error) {
	if err := errors.Join(checkName("name", m.Name), checkName("suffix", suffix), m.check()); err != nil {
		return nil, err
	}
	dir := filepath.Join(runsDir, m.Name+"-"+suffix)
	if exists(ManifestPath(dir)) {
		return Open(dir)
	}
	if m.Created.IsZero() {
		m.Created = time.Now().UTC()
	}
	if err := setAside(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(runsDir, 0o777); err != nil {
		return nil, err
	}
	// Another process may have made the same run meanwhile, and then that one stands.
	if err := writeFolder(dir, m.write); err != nil && !exists(ManifestPath(dir)) {
		return nil, fmt.Errorf("creating run %s: %w", dir, err)
	}
	return Open(dir)
}

// Open reads the run in dir. A setting that its manifest lacks is zero, whatever the presets say.
func Open(dir string) (*Run, error) {
	path := ManifestPath(dir)
	data, err := readSmall(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a readable run: %w", dir, err)
	}
	var undecoded toml.Primitive
	var version struct{ Format int }
	file, err := toml.Decode(string(data), &undecoded)
	if err == nil {
		err = file.PrimitiveDecode(undecoded, &version)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	if err := checkFormat(path, version.Format, ManifestFormat); err != nil {
		return nil, err
	}
	r := &Run{ID: filepath.Base(dir), Dir: dir, Format: version.Format}
	if err := file.PrimitiveDecode(undecoded, &r.Manifest); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	if err := errors.Join(checkName("name", r.Name), r.check()); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return r, nil
}

// List returns the runs under runsDir, oldest first. A run that cannot be read is reported in the
// error, and the others are still returned.
func List(runsDir string) ([]*Run, error) { return ListWith(runsDir, Open) }

// ListWith is List with another way of opening a run, such as one that remembers.
func ListWith(runsDir string, open func(dir string) (*Run, error)) ([]*Run, error) {
	entries, err := os.ReadDir(runsDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var runs []*Run
	problems := []error{err}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || entry.Type().IsRegular() {
			continue
		}
		dir := filepath.Join(runsDir, entry.Name())
		r, err := open(dir)
		if err == nil {
			runs = append(runs, r)
		} else if !isRemnant(dir) {
			problems = append(problems, err)
		}
	}
	slices.SortFunc(runs, func(a, b *Run) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
	return runs, errors.Join(problems...)
}

// isRemnant reports whether dir has no manifest, as when a run was deleted while it trained.
func isRemnant(dir string) bool {
	_, err := os.Stat(ManifestPath(dir))
	return errors.Is(err, fs.ErrNotExist)
}

// ManifestPath is that of the run in dir.
func ManifestPath(dir string) string { return filepath.Join(dir, manifestFile) }

// Rewrite stores the manifest again, atomically and in the current format.
func (r *Run) Rewrite() error { return r.write(r.Dir) }

func (r *Run) path(name string) string { return filepath.Join(r.Dir, name) }

func (m Manifest) write(dir string) error {
	var text bytes.Buffer
	fmt.Fprintf(&text, "format = %d\n", ManifestFormat)
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	if err := encoder.Encode(m); err != nil {
		return err
	}
	return renameio.WriteFile(ManifestPath(dir), text.Bytes(), 0o666, renameio.WithTempDir(dir))
}

// check refuses an unknown kind, and references that would lead out of the workspace.
func (m Manifest) check() error {
	if !slices.Contains([]Kind{SFT, DDRO, Control, Taught, Imported, External}, m.Kind) {
		return fmt.Errorf("%q is not a kind of run", m.Kind)
	}
	for _, folder := range []string{m.Parent, m.Matches, m.Updates, m.Docids, m.Learnt} {
		if folder != "" && !isFolderName(folder) {
			return fmt.Errorf("%q is not the name of a folder in the workspace", folder)
		}
	}
	return nil
}

func checkName(what, name string) error {
	if len(name) > maxNameBytes {
		return fmt.Errorf("a run's %s has %d bytes, and the limit is %d", what, len(name), maxNameBytes)
	}
	if !isFolderName(name) {
		return fmt.Errorf("%q cannot be a run's %s: use printable characters without slashes, and do not start with a dot", name, what)
	}
	return nil
}

func isFolderName(name string) bool {
	return name != "" && name[0] != '.' && utf8.ValidString(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == '/' || r == '\\' || !unicode.IsPrint(r) })
}

// A SeedGroup is runs that differ only in their seed.
type SeedGroup struct {
	Name string // the shortest of their labels, without its seed if there are several
	Runs []*Run
}
