package engine

import (
	"context"
	"fmt"
	"os"
	"strings"

	"ddro/engine/hub"
	"ddro/engine/internal/cache"
)

func onHub(path string) bool { return strings.HasPrefix(path, "hf://") }

// modelFolder finds the model that a setting names: a folder, from the workspace, or else a hub name.
func (w *Workspace) modelFolder(ctx context.Context, name string, report reporter) (string, error) {
	if info, err := os.Stat(w.resolve(name)); err == nil && info.IsDir() {
		return w.resolve(name), nil
	}
	return hub.Model(ctx, name, report.download)
}

// file finds the file that a setting names, here or on the hub.
func (w *Workspace) file(ctx context.Context, name string, report reporter) (string, error) {
	return hub.File(ctx, w.resolve(name), report.download)
}

// digest identifies the content of the file that a setting names. A hub file is known by its name.
func (w *Workspace) digest(key, name string) (string, error) {
	if name == "" || onHub(name) {
		return name, nil
	}
	digest, err := cache.Digest(w.cache(), w.resolve(name))
	if err != nil {
		return "", fmt.Errorf("%s: %w", key, err)
	}
	return digest, nil
}
