package app

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ddro/views"
)

// `go test ./app -run Docs -update` rewrites the tables.
func TestDocsListTheKeys(t *testing.T) {
	const path = "../docs/tui.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m := newHarness(t, "", 80, 24)
	var tables strings.Builder
	section := func(title string, bindings []views.Binding) {
		fmt.Fprintf(&tables, "\n### %s\n\n| Keys | What they do |\n|---|---|\n", title)
		for _, b := range bindings {
			if b.Help == "" {
				t.Errorf("%s: %v has no help", title, b.Keys)
			}
			where := ""
			if len(b.Boxes) > 0 {
				where = " (in " + strings.Join(slices.Compact(slices.Clone(b.Boxes)), ", ") + ")"
			}
			fmt.Fprintf(&tables, "| `%s` | %s%s |\n", strings.ReplaceAll(b.Shown(), " ", "` `"), b.Help, where)
		}
	}
	section("In every pane", m.keys())
	for i, tab := range tabs {
		section("In "+tab.name, m.panes[i].Keys())
	}

	generated := regexp.MustCompile(`(?s)\n### In every pane\n.*`)
	wanted := generated.ReplaceAllLiteralString(string(page), tables.String())
	if flag.Lookup("update").Value.String() == "true" {
		if err := os.WriteFile(path, []byte(wanted), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if !generated.Match(page) || wanted != string(page) {
		t.Errorf("%s does not list today's keys: run go test ./app -run Docs -update", path)
	}
}
