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

const progressEvery = 100 * time.Millisecond

// store puts a file in a snapshot, under the lock that Python takes for it.
func (c *client) store(ctx context.Context, s snapshot, file remoteFile) error {
	blob := s.blob(file.hash)
	lock := flock.New(filepath.Join(c.cache, ".locks", c.repo.folder(), file.hash+".lock"), flock.SetPermissions(0o664))
	for _, path := range []string{blob, lock.Path()} {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return fmt.Errorf("%w: set HF_HUB_CACHE to a folder that you can write", err)
		}
	}
	// Where the file system has no locks, two processes each download the file.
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

// download resumes from whatever an earlier attempt left beside the blob.
func (c *client) download(ctx context.Context, commit string, file remoteFile, blob string) error {
	partial, err := openPartial(blob)
	if err != nil {
		return err
	}
	if err := c.fillAndVerify(ctx, commit, file, partial); err != nil {
		partial.leave()
		return err
	}
	return partial.finish()
}

func (c *client) fillAndVerify(ctx context.Context, commit string, file remoteFile, partial *partial) error {
	inherited, err := partial.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if err := c.fill(ctx, commit, file, partial, inherited); err != nil {
		return err
	}
	mismatch := verify(partial, file)
	if mismatch == nil {
		return nil
	}
	if err := partial.Truncate(0); err != nil {
		return err
	}
	if inherited > 0 { // the damage may lie in those bytes, so start afresh
		return c.fillAndVerify(ctx, commit, file, partial)
	}
	return mismatch
}

// fill downloads the file from an offset. An attempt that breaks off counts as a failure only if it got no further.
func (c *client) fill(ctx context.Context, commit string, file remoteFile, partial *partial, done int64) error {
	finished := file.size >= 0 && done >= file.size
	for !finished {
		err := c.retry(ctx, file.name, func() error {
			reached, err := c.transfer(ctx, commit, file, partial, done)
			advanced := reached > done
			done, finished = max(done, reached), err == nil
			if advanced && isTransient(err) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	c.progress(file.name, done, done)
	return nil
}

// transfer writes the file from an offset, and returns how far it got.
func (c *client) transfer(ctx context.Context, commit string, file remoteFile, partial *partial, offset int64) (int64, error) {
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
			return offset, transient{error: fmt.Errorf("the download broke off after %d bytes (%w): run the command again to resume", offset, readErr)}
		}
	}
	return offset, nil
}

// verify checks the size, and the hash if the ETag is one: SHA-256 for a large
// file, or git's SHA-1 of a blob.
func verify(partial *partial, file remoteFile) error {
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
