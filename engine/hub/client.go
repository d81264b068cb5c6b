package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultEndpoint = "https://huggingface.co"
	defaultPatience = 30 * time.Second
	defaultHeadWait = 10 * time.Second
	maxRedirects    = 10
)

var errAbsent = errors.New("not found on the hub")

// A client serves one call, for one repository.
type client struct {
	repo     repository
	progress Progress
	endpoint *url.URL
	cache    string
	token    string
	offline  bool
	patience time.Duration // how long a download may be silent
	headWait time.Duration // how long a file's description may take
}

func newClient(repo repository, progress Progress) (*client, error) {
	if progress == nil {
		progress = func(string, int64, int64) {}
	}
	setting := func(name string) string { return expandHome(os.ExpandEnv(os.Getenv(name))) }
	home := cmp.Or(setting("HF_HOME"), filepath.Join(cmp.Or(setting("XDG_CACHE_HOME"), expandHome("~/.cache")), "huggingface"))
	c := &client{
		repo: repo, progress: progress,
		patience: seconds("HF_HUB_DOWNLOAD_TIMEOUT", defaultPatience),
		headWait: seconds("HF_HUB_ETAG_TIMEOUT", defaultHeadWait),
		cache:    cmp.Or(setting("HF_HUB_CACHE"), setting("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub")),
		offline:  isSet("HF_HUB_OFFLINE") || isSet("TRANSFORMERS_OFFLINE"),
	}
	if strings.HasPrefix(c.cache, "~") {
		return nil, errors.New("there is no home folder for the Hugging Face cache: set HF_HOME")
	}
	var err error
	c.cache, err = filepath.Abs(c.cache)
	if err != nil {
		return nil, err
	}
	c.endpoint, err = url.Parse(strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint), "/"))
	if err != nil || c.endpoint.Host == "" || c.endpoint.Scheme != "https" && c.endpoint.Scheme != "http" {
		return nil, fmt.Errorf("HF_ENDPOINT must be an address such as %s", defaultEndpoint)
	}
	if !isSet("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		stored, _ := os.ReadFile(cmp.Or(setting("HF_TOKEN_PATH"), filepath.Join(home, "token"))) // absent unless logged in
		c.token = strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"), string(stored)))
	}
	return c, nil
}

func seconds(variable string, otherwise time.Duration) time.Duration {
	duration, err := time.ParseDuration(os.Getenv(variable) + "s")
	if err != nil || duration <= 0 {
		return otherwise
	}
	return duration
}

func isSet(name string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv(name)))
}

// RoundTrip gives the token to the endpoint alone. Go's own rule for redirects
// would pass it on to subdomains and other ports.
func (c *client) RoundTrip(request *http.Request) (*http.Response, error) {
	if c.token != "" && request.URL.Scheme == c.endpoint.Scheme && request.URL.Host == c.endpoint.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// request asks for a file from an offset. A HEAD stops at the redirect that
// describes a large file, since the server that stores it knows no commits.
func (c *client) request(ctx context.Context, method, revision, name string, offset int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint.String()+c.repo.address(revision, name), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "ddro")
	request.Header.Set("Accept-Encoding", "identity") // sizes and ranges are of the file itself
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	follower := http.Client{Transport: c, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if method == http.MethodHead && next.Response.Header.Get("X-Linked-Etag") != "" && next.Response.Header.Get("X-Repo-Commit") != "" {
			return http.ErrUseLastResponse
		}
		if len(earlier) > maxRedirects {
			return errors.New("too many redirects")
		}
		return nil
	}}
	response, err := follower.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The address is left out: after a redirect it holds a signature.
		return nil, transient{error: fmt.Errorf("cannot reach %s (%w): check the network, HTTPS_PROXY and HF_ENDPOINT", c.endpoint.Host, failure.Err)}
	}
	return response, err
}

// refusal explains an HTTP error.
func (c *client) refusal(response *http.Response) error {
	status, code := response.StatusCode, response.Header.Get("X-Error-Code")
	switch {
	case code == "GatedRepo":
		return errors.New("the repository is gated: accept its terms on the hub, and set HF_TOKEN")
	case code == "RevisionNotFound":
		return fmt.Errorf("the repository has no branch, tag or commit %q", c.repo.revision)
	case code == "RepoNotFound", status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%s refused (HTTP %d): check the name and, if the repository is private, HF_TOKEN", c.endpoint.Host, status)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w: check the name", errAbsent)
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		when, wait := "later", requestedWait(response)
		if wait > 0 {
			when = "in " + wait.Round(time.Second).String()
		}
		return transient{fmt.Errorf("%s is busy or failing (HTTP %d): try again %s", c.endpoint.Host, status, when), wait}
	}
	return fmt.Errorf("%s gave the unexpected answer HTTP %d", c.endpoint.Host, status)
}

// A remoteFile is the hub's description of a file.
type remoteFile struct {
	name, commit, hash string
	size               int64 // negative if unknown
}

// describe asks the hub about a file, and retries while the hub is busy.
func (c *client) describe(ctx context.Context, revision, name string) (file remoteFile, err error) {
	err = c.retry(ctx, name, func() (err error) {
		file, err = c.describeOnce(ctx, revision, name)
		return err
	})
	if err != nil {
		return file, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

func (c *client) describeOnce(ctx context.Context, revision, name string) (remoteFile, error) {
	file := remoteFile{name: name, size: -1}
	if c.offline {
		return file, fmt.Errorf("not in the cache at %s, or only in part, and HF_HUB_OFFLINE is set: fetch it once with the network", c.cache)
	}
	ctx, cancel := context.WithTimeout(ctx, c.headWait)
	defer cancel()
	response, err := c.request(ctx, http.MethodHead, revision, name, 0)
	if failure, ok := errors.AsType[transient](err); ok && (ctx.Err() != nil || cannotConnect(err)) {
		return file, failure.error // a machine with no network is told at once
	} else if err != nil {
		return file, err
	}
	_ = response.Body.Close()
	header := response.Header
	file.commit = header.Get("X-Repo-Commit")
	if response.StatusCode >= http.StatusBadRequest {
		// Python trusts this mark for ever, so a bare 404, which may be a proxy's, does not earn it.
		if header.Get("X-Error-Code") == "EntryNotFound" && commitHash.MatchString(file.commit) {
			c.snapshot(file.commit).markLacking(name)
		}
		return file, c.refusal(response)
	}
	file.hash = strings.Trim(strings.TrimPrefix(cmp.Or(header.Get("X-Linked-Etag"), header.Get("Etag")), "W/"), `"`)
	if size, err := strconv.ParseInt(header.Get("X-Linked-Size"), 10, 64); err == nil {
		file.size = size
	} else if response.StatusCode == http.StatusOK {
		file.size = response.ContentLength
	}
	if !commitHash.MatchString(file.commit) || !blobName.MatchString(file.hash) {
		return file, fmt.Errorf("%s gave no valid commit and ETag, so it is not a Hugging Face hub: check HF_ENDPOINT and HTTPS_PROXY", c.endpoint.Host)
	}
	return file, nil
}

func cannotConnect(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && (failure.Op == "dial" || failure.Op == "proxyconnect")
}
