// Package cache keeps results that can be made again, under keys that name all they depend on.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"ddro/engine/corpus/mapped"
)

// version rises when the same key would give another value.
const version = 1

// Key hashes its parts to sixteen hexadecimal digits.
func Key(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%v\x00", part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// Value returns what is saved under dir/kind for the key, first building it if need be. Of several
// processes, one builds while the others wait.
func Value[T any](dir, kind, key string, build func() (T, error)) (value T, err error) {
	path := filepath.Join(dir, kind, key)
	file, err := mapped.Open(path, mapped.Format{Kind: kind, Version: version}, key, func(w *mapped.Writer) error {
		built, err := build()
		if err != nil {
			return err
		}
		w.Begin("value")
		return gob.NewEncoder(w).Encode(built)
	})
	if err != nil {
		return value, err
	}
	defer func() { _ = file.Close() }()
	if err := gob.NewDecoder(bytes.NewReader(mapped.Section[byte](file, "value"))).Decode(&value); err != nil {
		return value, fmt.Errorf("%s is damaged, and is safe to delete: %w", path, err)
	}
	return value, nil
}

// Digest hashes a file's content. An unchanged size and time spare it from being read again.
func Digest(dir, path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return Value(dir, "digests", Key(path, info.Size(), info.ModTime().UnixNano()), func() (string, error) {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		return hex.EncodeToString(hash.Sum(nil)[:8]), err
	})
}
