package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const commit = "0123456789abcdef0123456789abcdef01234567"

var weights = strings.Repeat("0123456789", 10_000)

// A standIn answers as the hub does: small files itself, and weights by a
// redirect to a second server.
type standIn struct {
	hub, storage *httptest.Server
	cache        string
	commit       string
	files        map[string]string
	// intercept sees each request first, and reports whether it answered.
	intercept func(w http.ResponseWriter, r *http.Request) bool

	mutex    sync.Mutex
	requests []*http.Request
}

func smallModel() map[string]string {
	return map[string]string{"config.json": `{"model_type": "t5"}`, "spiece.model": "pieces", "model.safetensors": weights}
}

func newStandIn(t *testing.T, files map[string]string) *standIn {
	s := &standIn{commit: commit, files: files}
	s.hub, s.storage = httptest.NewServer(s), httptest.NewServer(s)
	t.Cleanup(s.hub.Close)
	t.Cleanup(s.storage.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "HF_") || strings.HasPrefix(name, "HUGGING") || name == "TRANSFORMERS_OFFLINE" {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	s.cache = filepath.Join(home, "hub")
	t.Setenv("HF_HOME", home)
	t.Setenv("HF_ENDPOINT", s.hub.URL+"/")
	pause := firstPause
	firstPause = time.Millisecond
	t.Cleanup(func() { firstPause = pause })
	return s
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	s.requests = append(s.requests, r)
	s.mutex.Unlock()
	if s.intercept != nil && s.intercept(w, r) {
		return
	}
	name, stored := strings.CutPrefix(r.URL.Path, "/stored/")
	if !stored {
		_, rest, _ := strings.Cut(r.URL.EscapedPath(), "/resolve/")
		_, name, _ = strings.Cut(rest, "/")
		name, _ = url.PathUnescape(name)
		w.Header().Set("X-Repo-Commit", s.commit)
	}
	content, ok := s.files[name]
	switch {
	case !ok:
		w.Header().Set("X-Error-Code", "EntryNotFound")
		w.WriteHeader(http.StatusNotFound)
	case !stored && strings.HasSuffix(name, ".safetensors"):
		w.Header().Set("X-Linked-Etag", `"`+largeHash(content)+`"`)
		w.Header().Set("X-Linked-Size", fmt.Sprint(len(content)))
		http.Redirect(w, r, s.storage.URL+"/stored/"+name, http.StatusFound)
	default:
		w.Header().Set("Etag", fmt.Sprintf(`W/"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}
}

// seen returns the requests since it was last called.
func (s *standIn) seen() []*http.Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// ranges returns the Range header of each download of weights since seen was last called.
func (s *standIn) ranges() (ranges []string) {
	for _, r := range s.seen() {
		if isStored(r) {
			ranges = append(ranges, r.Header.Get("Range"))
		}
	}
	return ranges
}

func (s *standIn) weightsBlob() string {
	return filepath.Join(s.cache, "models--lab--t5", "blobs", largeHash(weights))
}

func isStored(r *http.Request) bool   { return strings.HasPrefix(r.URL.Path, "/stored/") }
func largeHash(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func fetch(t *testing.T) string {
	t.Helper()
	dir, err := Model(t.Context(), "lab/t5", nil)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %.40q (%d bytes, %v), want %.40q", path, got, len(got), err, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func listing(t *testing.T, dir string) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(names)
	return names
}
