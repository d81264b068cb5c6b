package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// The kinds of repository, as the hub's addresses and the cache spell them.
const (
	models   = "models"
	datasets = "datasets"
)

var (
	repositoryName = regexp.MustCompile(`^(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}$`)
	commitHash     = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	blobName       = regexp.MustCompile(`^\w[\w-]{0,127}$`)
)

type repository struct{ kind, name, revision string }

// parseRepository reads owner/name@revision. Old models have no owner.
func parseRepository(kind, text string) (repository, error) {
	name, revision, pinned := strings.Cut(text, "@")
	if !pinned {
		revision = "main"
	}
	if !repositoryName.MatchString(name) || strings.Contains(name, "--") || strings.Contains(name, "..") {
		return repository{}, fmt.Errorf("%q is not a repository's name", name)
	}
	revision, err := url.PathUnescape(revision)
	if err != nil || checkName(revision) != nil {
		return repository{}, fmt.Errorf("%q does not end in a branch, tag or commit", text)
	}
	return repository{kind, name, revision}, nil
}

// parseFile reads what follows hf://.
func parseFile(text string) (repo repository, name string, err error) {
	kind := models
	if first, rest, _ := strings.Cut(text, "/"); first == datasets || first == models {
		kind, text = first, rest
	}
	parts := strings.SplitN(text, "/", 3)
	if len(parts) < 3 {
		return repo, "", errors.New("name a file, as hf://datasets/owner/name/path or hf://owner/name/path")
	}
	repo, err = parseRepository(kind, parts[0]+"/"+parts[1])
	if err != nil {
		return repo, "", err
	}
	return repo, parts[2], checkName(parts[2])
}

// checkName refuses a name that could leave its folder or upset a terminal.
func checkName(name string) error {
	if !fs.ValidPath(name) || name == "." || strings.Contains(name, `\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%.80q is not a plain path inside the repository", name)
	}
	return nil
}

// folder is the repository's name in the cache.
func (r repository) folder() string { return r.kind + "--" + strings.ReplaceAll(r.name, "/", "--") }

// address is the path, after the endpoint, that serves a file.
func (r repository) address(revision, name string) string {
	path := "/" + r.name + "/resolve/" + url.PathEscape(revision)
	if r.kind != models {
		path = "/" + r.kind + path
	}
	for segment := range strings.SplitSeq(name, "/") {
		path += "/" + url.PathEscape(segment)
	}
	return path
}
