package hub

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// A snapshot is one commit of a repository, in huggingface_hub's layout:
//
//	models--owner--name/
//	  blobs/<hash>                the content
//	  snapshots/<commit>/<file>   a relative link to a blob
//	  .no_exist/<commit>/<file>   empty: the hub has no such file
//	  refs/<revision>             a commit
type snapshot struct {
	repository string
	commit     string // empty if nothing is cached
}

func (c *client) snapshot(commit string) snapshot {
	return snapshot{filepath.Join(c.cache, c.repo.folder()), commit}
}

// cached returns the snapshot that the revision named when it was last fetched.
func (c *client) cached() snapshot {
	s := c.snapshot("")
	commit := c.repo.revision
	if data, err := os.ReadFile(s.ref(commit)); err == nil {
		commit = strings.TrimSpace(string(data))
	}
	if commitHash.MatchString(commit) {
		s.commit = commit
	}
	return s
}

func (s snapshot) dir() string                { return filepath.Join(s.repository, "snapshots", s.commit) }
func (s snapshot) path(name string) string    { return filepath.Join(s.dir(), name) }
func (s snapshot) blob(hash string) string    { return filepath.Join(s.repository, "blobs", hash) }
func (s snapshot) ref(revision string) string { return filepath.Join(s.repository, "refs", revision) }

func (s snapshot) marker(name string) string {
	return filepath.Join(s.repository, ".no_exist", s.commit, name)
}

func (s snapshot) has(name string) bool   { return s.commit != "" && isFile(s.path(name)) }
func (s snapshot) lacks(name string) bool { return s.commit != "" && isFile(s.marker(name)) }

// markLacking may fail, at the cost of one more request next time.
func (s snapshot) markLacking(name string) { _ = writeFile(s.marker(name), "") }

// pointAt records the snapshot as the revision's. It writes only a change, so that a read-only cache serves.
func (s snapshot) pointAt(revision string) error {
	recorded, _ := os.ReadFile(s.ref(revision))
	if revision == s.commit || string(recorded) == s.commit {
		return nil
	}
	return writeFile(s.ref(revision), s.commit)
}

func (s snapshot) link(name, hash string) error {
	path := s.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	target, err := filepath.Rel(filepath.Dir(path), s.blob(hash))
	if err != nil {
		return err
	}
	if renameio.Symlink(target, path) == nil {
		return nil
	}
	return os.Rename(s.blob(hash), path) // as Python does where there are no links
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
