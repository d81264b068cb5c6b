//go:build hub

package hub

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRealHub(t *testing.T) {
	const name, size = "google-t5/t5-small", 242_043_056
	cache := t.TempDir()
	t.Setenv("HF_HUB_CACHE", cache)
	var arrived int64
	dir, err := Model(t.Context(), name, func(file string, done, _ int64) {
		if file == "model.safetensors" {
			arrived = done
		}
	})
	if err != nil || arrived != size {
		t.Fatalf("%d bytes of weights arrived: %v", arrived, err)
	}

	// Leave the weights as an interrupted download would.
	blob, err := filepath.EvalSymlinks(filepath.Join(dir, "model.safetensors"))
	if err == nil {
		err = os.Truncate(blob, size-1000)
	}
	if err != nil || os.Rename(blob, blob+".incomplete") != nil {
		t.Fatalf("cannot cut %s short: %v", blob, err)
	}
	resumedAt := int64(size)
	if _, err := Model(t.Context(), name, func(_ string, done, _ int64) { resumedAt = min(resumedAt, done) }); err != nil || resumedAt != size-1000 {
		t.Fatalf("resumed at %d: %v", resumedAt, err)
	}

	t.Setenv("HF_HUB_OFFLINE", "1")
	if again, err := Model(t.Context(), name, nil); again != dir {
		t.Errorf("offline: %s, %v", again, err)
	}
	if path, err := File(t.Context(), "hf://"+name+"/spiece.model", nil); path != filepath.Join(dir, "spiece.model") {
		t.Errorf("offline: %s, %v", path, err)
	}
}
