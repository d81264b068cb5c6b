// Package hub fetches models and files from the Hugging Face hub into the cache
// that Python's huggingface_hub uses, so that each finds what the other fetched.
package hub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const scheme = "hf://"

// Progress is told how many bytes of a file have arrived; total is 0 while it
// is unknown. It is called on the caller's goroutine, and not for cached files.
type Progress func(file string, done, total int64)

// Model returns a folder that holds a T5 model. A folder that exists is returned
// as it is. Otherwise the argument is owner/name or owner/name@revision on the
// hub, and whatever the cache lacks is fetched. progress may be nil.
func Model(ctx context.Context, nameOrFolder string, progress Progress) (dir string, err error) {
	local := expandHome(nameOrFolder)
	if info, err := os.Stat(local); err == nil && info.IsDir() {
		return local, nil
	} else if err == nil {
		return "", fmt.Errorf("%s is a file: name the folder that holds config.json", nameOrFolder)
	}
	repo, err := parseRepository(models, strings.TrimPrefix(nameOrFolder, scheme))
	if err != nil {
		return "", fmt.Errorf("%q is neither a folder nor a hub name such as google-t5/t5-small", nameOrFolder)
	}
	c, err := newClient(repo, progress)
	if err != nil {
		return "", err
	}
	dir, err = c.model(ctx)
	if err != nil {
		return "", fmt.Errorf("model %s: %w", nameOrFolder, err)
	}
	return dir, nil
}

// File returns the path of a local file, or of a file on the hub, which is
// fetched unless it is cached. A file on the hub is named
// hf://datasets/owner/name/path, or hf://owner/name/path if it lies in a model;
// @revision may follow the name. progress may be nil.
func File(ctx context.Context, ref string, progress Progress) (path string, err error) {
	rest, remote := strings.CutPrefix(ref, scheme)
	if !remote {
		path = expandHome(ref)
		if _, err := os.Stat(path); err != nil {
			return "", err
		}
		return path, nil
	}
	repo, name, err := parseFile(rest)
	if err != nil {
		return "", fmt.Errorf("%q: %w", ref, err)
	}
	c, err := newClient(repo, progress)
	if err != nil {
		return "", err
	}
	path, err = c.file(ctx, name)
	if err != nil {
		return "", fmt.Errorf("%s: %w", ref, err)
	}
	return path, nil
}

func (c *client) file(ctx context.Context, name string) (string, error) {
	if cached := c.cached(); cached.has(name) {
		return cached.path(name), nil
	}
	file, err := c.describe(ctx, c.repo.revision, name)
	if err != nil {
		return "", err
	}
	s := c.snapshot(file.commit)
	if err := c.store(ctx, s, file); err != nil {
		return "", err
	}
	return s.path(name), s.pointAt(c.repo.revision)
}

func (c *client) model(ctx context.Context) (string, error) {
	// A snapshot is complete if each file is either there or known not to exist.
	cached := c.cached()
	fromCache := func(strict bool) bool {
		return gatherModel(cached, func(name string) error {
			switch {
			case cached.has(name):
				return nil
			case strict && !cached.lacks(name):
				return errors.New("not cached")
			}
			return errAbsent
		}) == nil
	}
	if fromCache(true) {
		return cached.dir(), nil
	}
	dir, err := c.fetchModel(ctx)
	// Python does not ask for every optional file, so its snapshots can be usable
	// without being provably complete.
	if err != nil && ctx.Err() == nil && fromCache(false) {
		return cached.dir(), nil
	}
	return dir, err
}

func (c *client) fetchModel(ctx context.Context) (string, error) {
	config, err := c.describe(ctx, c.repo.revision, "config.json")
	if err != nil {
		return "", err
	}
	// Every file comes from one commit, even if the branch moves meanwhile.
	s := c.snapshot(config.commit)
	err = gatherModel(s, func(name string) error {
		if s.has(name) {
			return nil
		}
		file, err := c.describe(ctx, s.commit, name)
		if errors.Is(err, errAbsent) {
			s.markLacking(name)
		}
		if err != nil {
			return err
		}
		return c.store(ctx, s, file)
	})
	if err != nil {
		return "", err
	}
	return s.dir(), s.pointAt(c.repo.revision)
}

func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}
