package train

import (
	"cmp"
	"fmt"
	"strings"

	"ddro/internal/table"
	"ddro/views"
)

// FindOldDefaults asks for the settings that still have an earlier release's default, as a []Change.
type FindOldDefaults struct{}

// Change is a setting's move to the current default.
type Change struct{ Key, From, To string }

// Upgrade writes the current defaults into ddro.toml, and then trains the runs of the new settings.
type Upgrade struct{}

// namedChanges is the most that the question spells out; it counts the rest.
const namedChanges = 8

// askToUpgrade says what moving to the current defaults would change.
func (p *Pane) askToUpgrade(string) views.Intent {
	var changes []string
	for _, c := range p.oldDefaults[:min(len(p.oldDefaults), namedChanges)] {
		changes = append(changes, fmt.Sprintf("%s %s → %s", c.Key, cmp.Or(c.From, "none"), cmp.Or(c.To, "none")))
	}
	if more := len(p.oldDefaults) - namedChanges; more > 0 {
		changes = append(changes, fmt.Sprintf("and %d more, which ddro upgrade --dry-run lists", more))
	}
	text := "Your runs stay, under other names, and so do the settings that you changed. This changes " + strings.Join(changes, ", ") + "."
	return views.Menu{Title: "Move to the current defaults?", Text: table.Plain(text), Items: []views.Item{
		{Key: "n", Label: "Keep the old defaults", Do: func() views.Intent { return nil }},
		{Key: "y", Label: "Write them to ddro.toml, and train", Do: func() views.Intent { return Upgrade{} }},
	}}
}
