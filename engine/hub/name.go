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
	spaces   = "spaces"
)

var (
	repositoryName = regexp.MustCompile(`^(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}$`)
	commitHash     = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	// specialRef matches a name up to the end of a revision whose slashes need no escaping.
	specialRef = regexp.MustCompile(`^[^/@]+(?:/[^/@]+)?@refs/(?:convert/[\w.-]+|pr/\d+)`)
	blobName   = regexp.MustCompile(`^\w[\w-]{0,127}$`)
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
	if first, rest, _ := strings.Cut(text, "/"); first == datasets || first == models || first == spaces {
		kind, text = first, rest
	}
	head := specialRef.FindString(text)
	if parts := strings.SplitN(text, "/", 3); head == "" && len(parts) == 3 {
		head = parts[0] + "/" + parts[1]
	}
	name, named := strings.CutPrefix(text, head+"/")
	if !named {
		return repo, "", errors.New("name a file, as hf://datasets/owner/name/path or hf://owner/name/path")
	}
	repo, err = parseRepository(kind, head)
	if err != nil {
		return repo, "", err
	}
	return repo, name, checkName(name)
}

// isCommit reports whether the revision is a commit, which never changes.
func (r repository) isCommit() bool { return commitHash.MatchString(r.revision) }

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
