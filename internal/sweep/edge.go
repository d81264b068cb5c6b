package sweep

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"ddro/engine/config"
	"ddro/engine/run"
)

// An Edge is a setting whose chosen value is the lowest or the highest that was tried, so that a
// better one may lie beyond the grid.
type Edge struct {
	Setting string `json:"setting"`
	Value   string `json:"value"`
	Side    string `json:"side"` // "lowest" or "highest"
}

// Note says so in a sentence.
func (e Edge) Note() string {
	return fmt.Sprintf("%s = %s is at the edge of the grid, the %s tried: a better value may lie beyond it.", e.Setting, e.Value, e.Side)
}

// budgets limit what a trial costs, and are not tuned.
var budgets = []string{"ddro.steps", "ddro.dev_queries"}

// Edges lists an arm's edges. For each numeric setting it looks at the finished arms that differ in
// that setting alone. A value beyond which the setting cannot go is no edge.
func (t Table) Edges(chosen Arm) []Edge {
	settings := chosen.Settings()
	tried := map[string][]float64{}
	for _, other := range t.where(func(a Arm) bool { return a.Kind() == chosen.Kind() && a.Finished() }) {
		keys := differences(chosen, other)
		if len(keys) != 1 || slices.Contains(budgets, keys[0]) {
			continue
		}
		// A control's other settings are its trial's, and are tuned there.
		if chosen.Kind() == run.Control && !isOfControl(keys[0]) {
			continue
		}
		if value, ok := number(other.Settings(), keys[0]); ok {
			tried[keys[0]] = append(tried[keys[0]], value)
		}
	}
	var edges []Edge
	for _, key := range slices.Sorted(maps.Keys(tried)) {
		value, _ := number(settings, key)
		text, _ := settings.Get(key)
		switch {
		case value < slices.Min(tried[key]) && value > 0 && allows(settings, key, value*0.99, value-1):
			edges = append(edges, Edge{key, text, "lowest"})
		case value > slices.Max(tried[key]) && allows(settings, key, value*1.01, value+1):
			edges = append(edges, Edge{key, text, "highest"})
		}
	}
	return edges
}

// differences lists the settings that make two arms of one kind different arms.
func differences(a, b Arm) []string {
	return slices.DeleteFunc(config.Diff(a.Settings(), b.Settings()), func(key string) bool {
		return key == SeedKey || shapesNoRun.MatchString(key) || isOfControl(key) && a.Kind() != run.Control
	})
}

func number(settings config.Config, key string) (float64, bool) {
	text, _ := settings.Get(key)
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

// allows reports whether a setting can take any of some values.
func allows(settings config.Config, key string, values ...float64) bool {
	return slices.ContainsFunc(values, func(value float64) bool {
		_, err := settings.With(key + "=" + strconv.FormatFloat(value, 'f', -1, 64))
		return err == nil
	})
}
