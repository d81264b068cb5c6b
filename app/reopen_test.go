package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ddro/engine"
)

func TestARemovedDocumentLeavesTheScreen(t *testing.T) {
	data, dir := filepath.Join(t.TempDir(), "data"), t.TempDir()
	if err := os.CopyFS(data, os.DirFS("cli/testdata/kitchen")); err != nil {
		t.Fatal(err)
	}
	if _, err := engine.Init(dir, engine.InitOptions{Data: data, Set: quick}); err != nil {
		t.Fatal(err)
	}
	s := opened(t, trained(t, dir), 100, 30)
	s.enter("2")
	s.press("paste", "wire loops that beat air into eggs")
	s.shows("Whisk")
	s.enter("esc", "u")
	s.shows("ddro+terms")

	file := filepath.Join(data, "corpus.jsonl")
	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(whole), "\n")
	if err := os.WriteFile(file, []byte(rest), 0o666); err != nil {
		t.Fatal(err)
	}
	s.shows("outdated")
	s.settle()
	if screen := s.text(); strings.Contains(screen, "Whisk") || !strings.Contains(screen, "wire loops that beat") || !strings.Contains(screen, "10 beams") || !strings.Contains(screen, "ddro+terms") {
		t.Errorf("the question should be answered again by the same system, without the whisk:\n%s", screen)
	}
}
