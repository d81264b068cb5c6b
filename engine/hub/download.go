package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	attempts      = 4
	progressEvery = 100 * time.Millisecond
)

var firstPause = 250 * time.Millisecond

// A transient error is worth another attempt.
type transient struct{ error }

func (t transient) Unwrap() error { return t.error }

// retry gives up after several attempts in a row that got no further.
func retry(ctx context.Context, attempt func() (advanced bool, err error)) error {
	for failures := 0; ; {
		advanced, err := attempt()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		failures++
		if advanced {
			failures = 1
		}
		if _, ok := errors.AsType[transient](err); !ok || failures == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(firstPause << (failures - 1)):
		}
	}
}

// store puts a file in a snapshot, under the lock that Python takes for it.
func (c *client) store(ctx context.Context, s snapshot, file remoteFile) error {
	blob := s.blob(file.hash)
	lock := flock.New(filepath.Join(c.cache, ".locks", c.repo.folder(), file.hash+".lock"), flock.SetPermissions(0o664))
	for _, path := range []string{blob, lock.Path()} {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return fmt.Errorf("%w: set HF_HUB_CACHE to a folder that you can write", err)
		}
	}
	// Some cluster file systems have no locks. Two writers then put the same
	// bytes at the same offsets, and the hash is the judge.
	if _, err := lock.TryLockContext(ctx, progressEvery); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	defer func() { _ = lock.Close() }()
	if s.has(file.name) {
		return nil
	}
	if !isFile(blob) {
		if err := c.download(ctx, s.commit, file, blob); err != nil {
			return fmt.Errorf("%s: %w", file.name, err)
		}
	}
	return s.link(file.name, file.hash)
}

// download goes on from whatever an earlier attempt left beside the blob.
func (c *client) download(ctx context.Context, commit string, file remoteFile, blob string) error {
	partial, err := os.OpenFile(blob+".incomplete", os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = partial.Close() }()
	done, err := partial.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	for resumed := done > 0; ; resumed, done = false, 0 {
		err := retry(ctx, func() (advanced bool, err error) {
			before := done
			if file.size < 0 || done < file.size {
				var reached int64
				reached, err = c.transfer(ctx, commit, file, partial, done)
				done = max(done, reached)
			}
			return done > before, err
		})
		if err != nil {
			return err
		}
		err = verify(partial, file)
		if err == nil {
			break
		}
		if err := partial.Truncate(0); err != nil {
			return err
		}
		if !resumed { // otherwise the fault may lie in the earlier part
			return errors.Join(err, os.Remove(partial.Name()))
		}
	}
	c.progress(file.name, done, done)
	if err := partial.Sync(); err != nil {
		return err
	}
	return os.Rename(partial.Name(), blob)
}

// transfer writes the file from an offset, and returns how far it got.
func (c *client) transfer(ctx context.Context, commit string, file remoteFile, partial *os.File, offset int64) (int64, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.patience, func() { cancel(fmt.Errorf("no data for %v", c.patience)) })
	defer silence.Stop()
	response, err := c.request(ctx, http.MethodGet, commit, file.name, offset)
	if err != nil {
		return offset, err
	}
	defer func() { _ = response.Body.Close() }()
	switch status := response.StatusCode; {
	case status == http.StatusOK: // the server ignores ranges
		offset = 0
	case status == http.StatusRequestedRangeNotSatisfiable:
		return offset, nil
	case status == http.StatusNotFound: // never errAbsent: the hub has just described it
		return offset, errors.New("the hub lists the file but does not serve it: try again later")
	case status != http.StatusPartialContent || !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)):
		return offset, c.refusal(response)
	}
	var reported time.Time
	buffer := make([]byte, 256<<10)
	for file.size < 0 || offset <= file.size {
		if time.Since(reported) >= progressEvery {
			c.progress(file.name, offset, max(file.size, 0))
			reported = time.Now()
		}
		silence.Reset(c.patience)
		n, readErr := response.Body.Read(buffer)
		if _, err := partial.WriteAt(buffer[:n], offset); err != nil {
			return offset, err
		}
		offset += int64(n)
		if errors.Is(readErr, io.EOF) && offset >= file.size {
			break
		} else if readErr != nil {
			return offset, transient{fmt.Errorf("the download broke off after %d bytes (%w): run the command again to resume", offset, readErr)}
		}
	}
	return offset, nil
}

// verify checks the size, and the hash if the ETag is one: SHA-256 for a large
// file, or git's SHA-1 of a blob.
func verify(partial *os.File, file remoteFile) error {
	size, err := partial.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if file.size >= 0 && size != file.size {
		return fmt.Errorf("%d bytes arrived instead of %d, and were discarded: try again", size, file.size)
	}
	if !commitHash.MatchString(file.hash) {
		return nil
	}
	digest := sha256.New()
	if len(file.hash) == 2*sha1.Size {
		digest = sha1.New()
		fmt.Fprintf(digest, "blob %d\x00", size)
	}
	if _, err := io.Copy(digest, io.NewSectionReader(partial, 0, size)); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); got != file.hash {
		return fmt.Errorf("what arrived has the hash %s instead of %s, and was discarded: try again", got, file.hash)
	}
	return nil
}
