package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// sendPart answers with the start of the weights, having promised them all.
func sendPart(w http.ResponseWriter) {
	w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
	fmt.Fprint(w, weights[:30_000])
	w.(http.Flusher).Flush()
}

func TestBrokenOrSilentDownloadResumes(t *testing.T) {
	for _, silent := range []bool{false, true} {
		s := newStandIn(t, smallModel())
		t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
		var broken atomic.Bool
		s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if !isStored(r) || broken.Swap(true) {
				return false
			}
			sendPart(w)
			if silent {
				<-r.Context().Done()
			}
			return true
		}
		var reports []int64
		dir, err := Model(t.Context(), "lab/t5", func(file string, done, total int64) {
			if file == "model.safetensors" && total == 100_000 {
				reports = append(reports, done)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		wantFile(t, filepath.Join(dir, "model.safetensors"), weights)
		if got := s.ranges(); !slices.Equal(got, []string{"", "bytes=30000-"}) {
			t.Errorf("asked for the ranges %q", got)
		}
		if !slices.IsSorted(reports) || !slices.Contains(reports, 30_000) || !slices.Contains(reports, 100_000) {
			t.Errorf("progress was %v", reports)
		}
	}
}

func TestCancellingKeepsThePart(t *testing.T) {
	s := newStandIn(t, smallModel())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Range") != "" {
			cancel()
		} else if isStored(r) {
			sendPart(w)
		}
		return isStored(r)
	}
	if _, err := Model(ctx, "lab/t5", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantFile(t, s.weightsBlob()+".incomplete", weights[:30_000])
}

func TestWhatAnEarlierProcessLeft(t *testing.T) {
	for name, c := range map[string]struct {
		left     string
		noRanges bool
		want     []string
	}{
		"a part":                  {weights[:10], false, []string{"bytes=10-"}},
		"all of it":               {weights, false, nil},
		"a damaged part":          {"damage", false, []string{"bytes=6-", ""}},
		"too much":                {weights + "!", false, []string{""}},
		"a server without ranges": {weights[:10], true, []string{"bytes=10-"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStandIn(t, smallModel())
			s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
				if c.noRanges && isStored(r) {
					fmt.Fprint(w, weights)
				}
				return c.noRanges && isStored(r)
			}
			if err := writeFile(s.weightsBlob()+".incomplete", c.left); err != nil {
				t.Fatal(err)
			}
			wantFile(t, filepath.Join(fetch(t), "model.safetensors"), weights)
			if got := s.ranges(); !slices.Equal(got, c.want) {
				t.Errorf("asked for the ranges %q, want %q", got, c.want)
			}
		})
	}
}

func TestWrongContentIsNeverCached(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"model.safetensors", "!" + weights[1:], "has the hash"},
		{"model.safetensors", weights + "!", "instead of 100000"},
		{"spiece.model", "peaces", "has the hash"},
	} {
		s := newStandIn(t, smallModel())
		s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			wrong := r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, c.file)
			if wrong {
				fmt.Fprint(w, c.content)
			}
			return wrong
		}
		_, err := Model(t.Context(), "lab/t5", nil)
		wantError(t, err, c.want)
		for _, name := range listing(t, s.cache) {
			if content, _ := os.ReadFile(filepath.Join(s.cache, name)); string(content) == c.content || strings.HasSuffix(name, ".incomplete") {
				t.Errorf("%s was kept", name)
			}
		}
	}
}

func TestCallersShareOneDownload(t *testing.T) {
	s := newStandIn(t, smallModel())
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			if _, err := Model(t.Context(), "lab/t5", nil); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if got := s.ranges(); len(got) != 1 {
		t.Errorf("the weights were fetched %d times", len(got))
	}
}

func TestAKilledProcessesPartIsResumedAndCleared(t *testing.T) {
	s := newStandIn(t, smallModel())
	left := s.weightsBlob() + ownedBy + "KILLED" + incomplete
	if err := writeFile(left, weights[:10]); err != nil {
		t.Fatal(err)
	}
	wantFile(t, filepath.Join(fetch(t), "model.safetensors"), weights)
	if got := s.ranges(); !slices.Equal(got, []string{"bytes=10-"}) || isFile(left) {
		t.Errorf("asked for the ranges %q; the part remains: %v", got, isFile(left))
	}
}

// Where flock does nothing, two processes download at once, and either may finish first.
func TestWritersWithoutALockBothSucceed(t *testing.T) {
	blob := filepath.Join(t.TempDir(), "blob")
	var writers []*partial
	for range 2 {
		p, err := openPartial(blob)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := p.WriteAt([]byte(weights), 0); err != nil {
			t.Fatal(err)
		}
		writers = append(writers, p)
	}
	if err := errors.Join(writers[0].finish(), writers[1].finish()); err != nil {
		t.Fatal(err)
	}
	wantFile(t, blob, weights)
	if names := listing(t, filepath.Dir(blob)); len(names) != 1 {
		t.Errorf("left %q", names)
	}
}

func TestPythonsLockIsRespected(t *testing.T) {
	s := newStandIn(t, smallModel())
	lock := flock.New(filepath.Join(s.cache, ".locks", "models--lab--t5", largeHash(weights)+".lock"))
	if err := errors.Join(writeFile(lock.Path(), ""), lock.Lock()); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = lock.Close() }()
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := File(ctx, "hf://lab/t5/model.safetensors", nil); !errors.Is(err, context.DeadlineExceeded) || len(s.ranges()) > 0 {
		t.Errorf("did not wait for the lock: %v", err)
	}
}
