package catalog

import (
	"fmt"
	"regexp"

	"ddro/engine/run"
)

var seedInLabel = regexp.MustCompile(`-seed-\d+`)

// SeedGroups gathers runs that differ only in their seed, in the order of each group's first run.
func (c *Catalog) SeedGroups(runs []*run.Run) []run.SeedGroup {
	var groups []run.SeedGroup
	places, seen := map[string]int{}, map[string]bool{}
	for _, r := range runs {
		if seen[r.ID] {
			continue
		}
		key, label := c.unseeded(r), c.Label(r)
		i, found := places[key]
		if !found {
			i, groups = len(groups), append(groups, run.SeedGroup{Name: label})
		} else if len(label) < len(groups[i].Name) {
			groups[i].Name = label
		}
		groups[i].Runs = append(groups[i].Runs, r)
		if found {
			groups[i].Name = seedInLabel.ReplaceAllString(groups[i].Name, "")
		}
		places[key], seen[r.ID] = i, true
	}
	return groups
}

// unseeded identifies a run but for its seed. One that learnt from other data than today's, or was
// not trained here, is like no other.
func (c *Catalog) unseeded(r *run.Run) string {
	if !c.current(r, c.recent()) {
		return r.ID
	}
	s := r.Settings
	s.Seed = 0
	return fmt.Sprint(r.Kind, s.Assignments(shapeKeys(r.Kind, s)...), r.Retired, r.Updates != "")
}
