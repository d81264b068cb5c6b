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
	Imported Kind = "imported" // a checkpoint trained elsewhere
	External Kind = "external" // someone's TREC run file
)

// Manifest says what a run is. It never changes once written.
type Manifest struct {
	Name     string             `toml:"name"`
	Kind     Kind               `toml:"kind"`
	Parent   string             `toml:"parent,omitempty"`  // the ID of the run that it starts from
	Matches  string             `toml:"matches,omitempty"` // of a control: the ID of its DDRO run
	Trial    bool               `toml:"trial,omitempty"`   // made by tune
	Docids   string             `toml:"docids,omitempty"`  // a folder's name under prepared/
	Created  time.Time          `toml:"created"`
	Data     corpus.Fingerprint `toml:"data"`
	Settings config.Config      `toml:"settings"`
}

// Run is a run's folder.
type Run struct {
	ID  string // <name>-<hash>
	Dir string
	Manifest
}

const maxNameBytes = 100

// Create makes the run m.Name-hash under runsDir, or returns it as it is if it exists. The folder
// appears whole or not at all. A zero m.Created becomes the present time.
func Create(runsDir string, m Manifest, hash string) (*Run, error) {
	if err := errors.Join(checkName("name", m.Name), checkName("hash", hash), m.check()); err != nil {
		return nil, err
	}
	dir := filepath.Join(runsDir, m.Name+"-"+hash)
	if exists(filepath.Join(dir, manifestFile)) {
		return Open(dir)
	}
	if m.Created.IsZero() {
		m.Created = time.Now().UTC()
	}
	// Another process may have made the same run meanwhile, and then that one stands.
	if err := writeFolder(dir, m.write); err != nil && !exists(filepath.Join(dir, manifestFile)) {
		return nil, fmt.Errorf("creating run %s: %w", dir, err)
	}
	return Open(dir)
}

// Open reads the run in dir. A setting that its manifest lacks is zero, whatever the presets say.
func Open(dir string) (*Run, error) {
	path := filepath.Join(dir, manifestFile)
	data, err := readSmall(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a readable run: %w", dir, err)
	}
	var version struct{ Format int }
	if err := toml.Unmarshal(data, &version); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	if err := checkFormat(path, version.Format); err != nil {
		return nil, err
	}
	r := &Run{ID: filepath.Base(dir), Dir: dir}
	if err := toml.Unmarshal(data, &r.Manifest); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	if err := errors.Join(checkName("name", r.Name), r.check()); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return r, nil
}

// List returns the runs under runsDir, oldest first. A run that cannot be read is reported in the
// error, and the others are still returned.
func List(runsDir string) ([]*Run, error) {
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
		r, err := Open(filepath.Join(runsDir, entry.Name()))
		if err != nil {
			problems = append(problems, err)
			continue
		}
		runs = append(runs, r)
	}
	slices.SortFunc(runs, func(a, b *Run) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
	return runs, errors.Join(problems...)
}

func (r *Run) path(name string) string { return filepath.Join(r.Dir, name) }

func (m Manifest) write(dir string) error {
	var text bytes.Buffer
	fmt.Fprintf(&text, "format = %d\n", format)
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	if err := encoder.Encode(m); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestFile), text.Bytes(), 0o666)
}

// check refuses an unknown kind, and references that would lead out of the workspace.
func (m Manifest) check() error {
	if !slices.Contains([]Kind{SFT, DDRO, Control, Imported, External}, m.Kind) {
		return fmt.Errorf("%q is not a kind of run", m.Kind)
	}
	for _, folder := range []string{m.Parent, m.Matches, m.Docids} {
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
