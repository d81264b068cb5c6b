package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/settings.md")

const (
	settingsPage = "../../docs/settings.md"
	tablesMarker = "<!-- The rest of this page is generated: go test ./engine/config -update -->\n"
)

func TestTheSettingsPageIsCurrent(t *testing.T) {
	page := string(must(os.ReadFile(settingsPage)))
	introduction, _, _ := strings.Cut(page, tablesMarker)
	want := introduction + tablesMarker + settingsTables()
	if *update {
		if err := replaceFile(settingsPage, want); err != nil {
			t.Fatal(err)
		}
	} else if page != want {
		t.Error("docs/settings.md is stale: run go test ./engine/config -update")
	}
}

func settingsTables() string {
	names := builtInPresets()
	var presets []Config
	for _, name := range names {
		presets = append(presets, must(Preset(name)))
	}
	var tables strings.Builder
	for i, s := range schema {
		if i == 0 || s.section != schema[i-1].section {
			heading := "Top level"
			if s.section != "" {
				heading = "`[" + s.section + "]`"
			}
			fmt.Fprintf(&tables, "\n## %s\n\n| Setting | %s | Allowed | Meaning |\n|%s\n",
				heading, strings.Join(names, " | "), strings.Repeat("---|", len(names)+3))
		}
		cells := []string{"`" + s.key + "`"}
		for _, preset := range presets {
			cells = append(cells, "`"+literal(s.of(preset))+"`")
		}
		cells = append(cells, s.limits(), strings.NewReplacer("|", `\|`, "<", "&lt;").Replace(s.tag.Get("help")))
		fmt.Fprintf(&tables, "| %s |\n", strings.Join(cells, " | "))
	}
	return tables.String()
}
