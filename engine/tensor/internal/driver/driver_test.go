package driver

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestOpen(t *testing.T) {
	library := filepath.Join(t.TempDir(), "standin.so")
	if _, err := Open(library); !errors.Is(err, ErrAbsent) {
		t.Errorf("with no library, got %v", err)
	}
	if output, err := exec.Command("cc", "-shared", "-fPIC", "-o", library, "testdata/standin.c").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for code, want := range map[string]string{
		"0":   "{12.4 [Tesla T4 (compute 7.5, 15 GiB) NVIDIA H100 (compute 9.0, 80 GiB)]} <nil>",
		"100": "{12.4 []} <nil>",
		"803": "{12.4 []} NVIDIA's driver gives error 803 (an unsupported pair of drivers)",
		"5":   "{12.4 []} NVIDIA's driver gives error 5 (unknown)",
	} {
		t.Setenv("STANDIN_ERROR", code)
		if got := fmt.Sprint(Open(library)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBFloat16BeginsWithAmpere(t *testing.T) {
	for card, want := range map[Card]bool{{}: false, {Major: 7}: false, {Major: 7, Minor: 5}: false, {Major: 8}: true, {Major: 12}: true} {
		if card.HasBFloat16() != want {
			t.Errorf("%v: want %v", card, want)
		}
	}
}
