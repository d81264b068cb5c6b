// Package hub fetches models and files from the Hugging Face hub into the cache
// that Python's huggingface_hub uses, so that each finds what the other fetched.
package hub

import (
	"context"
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
// hub, and whatever the cache lacks is fetched. A branch or tag is looked up each
// time, and the cache answers if the hub does not. progress may be nil.
func Model(ctx context.Context, nameOrFolder string, progress Progress) (dir string, err error) {
	return model(ctx, nameOrFolder, generators, progress)
}

// Encoder is Model for a T5 or a BERT.
func Encoder(ctx context.Context, nameOrFolder string, progress Progress) (dir string, err error) {
	return model(ctx, nameOrFolder, encoders, progress)
}

func model(ctx context.Context, nameOrFolder string, wanted family, progress Progress) (dir string, err error) {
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
	s, err := c.pinned(ctx, func() (snapshot, error) { return c.model(ctx, wanted) })
	if err != nil {
		return "", fmt.Errorf("model %s: %w", nameOrFolder, err)
	}
	return s.dir(), nil
}

// CachedCommit is the commit that a hub model's name had when it was last fetched, or "". It makes no request.
func CachedCommit(name string) string {
	repo, err := parseRepository(models, strings.TrimPrefix(name, scheme))
	if err != nil {
		return ""
	}
	c, err := newClient(repo, nil)
	if err != nil {
		return ""
	}
	return c.cached().commit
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
	s, err := c.pinned(ctx, func() (snapshot, error) { return c.file(ctx, name) })
	if err != nil {
		return "", fmt.Errorf("%s: %w", ref, err)
	}
	return s.path(name), nil
}

// latest describes a file as the revision has it now. If the cache could answer instead, a busy hub is not waited for.
func (c *client) latest(ctx context.Context, name string, cached bool) (remoteFile, error) {
	if cached {
		return c.describeOnce(ctx, c.repo.revision, name)
	}
	return c.describe(ctx, c.repo.revision, name)
}

func (c *client) file(ctx context.Context, name string) (snapshot, error) {
	cached := c.cached()
	if cached.has(name) && c.repo.isCommit() {
		return cached, nil
	}
	file, err := c.latest(ctx, name, cached.has(name))
	if err != nil && ctx.Err() == nil && cached.has(name) {
		return cached, nil
	} else if err != nil {
		return snapshot{}, err
	}
	s := c.snapshot(file.commit)
	if !s.has(name) {
		if err := c.store(ctx, s, file); err != nil {
			return snapshot{}, err
		}
	}
	return s, s.pointAt(c.repo.revision)
}

func (c *client) model(ctx context.Context, wanted family) (snapshot, error) {
	cached := c.cached()
	usable := gatherModel(cached, wanted, func(name string) error {
		if cached.has(name) {
			return nil
		}
		return errAbsent
	}) == nil
	fetched, err := c.fetchModel(ctx, wanted, usable)
	if err != nil && ctx.Err() == nil && usable {
		return cached, nil
	}
	return fetched, err
}

// fetchModel takes every file from one commit, even if the branch moves meanwhile.
func (c *client) fetchModel(ctx context.Context, wanted family, cached bool) (snapshot, error) {
	s := c.snapshot(c.repo.revision)
	if !c.repo.isCommit() {
		config, err := c.latest(ctx, "config.json", cached)
		if err != nil {
			return snapshot{}, err
		}
		s = c.snapshot(config.commit)
	}
	describe := c.describe
	if cached && s == c.cached() {
		describe = c.describeOnce // only optional files can be missing
	}
	err := gatherModel(s, wanted, func(name string) error {
		if s.has(name) {
			return nil
		} else if s.lacks(name) {
			return fmt.Errorf("%s: %w", name, errAbsent)
		}
		file, err := describe(ctx, s.commit, name)
		if err != nil {
			return err
		}
		return c.store(ctx, s, file)
	})
	if err != nil {
		return snapshot{}, err
	}
	return s, s.pointAt(c.repo.revision)
}

func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}
