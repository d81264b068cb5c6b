package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/retriever"
	"ddro/engine/internal/workdir"
	"ddro/engine/run"
)

// rows resolves the names in an evaluation's options. A system that goes by several has one row. A
// baseline that was not among the systems is added: first, or in a table of means last.
func (s *systems) rows(o EvalOptions) ([]evaluate.Row, error) {
	names, resolve, err := s.choices(o.OverSeeds)
	if len(o.Systems) > 0 {
		names = o.Systems
	} else if err != nil {
		return nil, err
	}
	var rows []evaluate.Row
	place := func(row evaluate.Row) int { return s.place(rows, row) }
	for _, name := range names {
		row, err := resolve(name)
		if err != nil {
			return nil, err
		}
		if place(row) < 0 {
			rows = append(rows, row)
		}
	}
	for _, name := range o.Baselines {
		baseline, err := resolve(name)
		if err != nil {
			return nil, err
		}
		if place(baseline) < 0 && o.OverSeeds {
			rows = append(rows, baseline)
		} else if place(baseline) < 0 {
			rows = slices.Insert(rows, 0, baseline)
		}
		rows[place(baseline)].Baseline = true
	}
	return s.besideGuided(rows, resolve)
}

// place finds a system's row under any of its names, or gives −1.
func (s *systems) place(rows []evaluate.Row, row evaluate.Row) int {
	return slices.IndexFunc(rows, func(other evaluate.Row) bool { return s.canonical(other.Name) == s.canonical(row.Name) })
}

// choices lists the rows of a table that names none, and says how a name becomes a row. The error is
// of a run that cannot be read.
func (s *systems) choices(overSeeds bool) (names []string, resolve func(name string) (evaluate.Row, error), err error) {
	runs, err := s.catalog.Runs()
	runs = slices.DeleteFunc(runs, func(r *run.Run) bool {
		// A run that is half trained would drag its group's mean down.
		return s.whyAbsent(r) != "" || overSeeds && s.catalog.State(r) != run.Done
	})
	if overSeeds {
		groups := s.catalog.SeedGroups(runs)
		for _, group := range groups {
			names = append(names, group.Name)
		}
		resolve = func(name string) (evaluate.Row, error) { return s.groupRow(groups, name) }
	} else {
		for _, r := range runs {
			names = append(names, s.catalog.Label(r))
		}
		resolve = s.row
	}
	if !workdir.Textless(s.settings.today()) {
		names = append(names, BM25)
	}
	return names, resolve, err
}

// whyAbsent says why a run has no place in a table that names none. It is empty if the run has one.
func (s *systems) whyAbsent(r *run.Run) string {
	if _, saved := r.Best(); !saved && r.Kind.HasModel() {
		return "no checkpoint yet"
	}
	if !s.catalog.Outdated(r) {
		return ""
	}
	if changed, err := s.tables.changesSince(r); err == nil && changed.Remaining() == 0 {
		return "trained on none of today's documents"
	}
	if s.catalog.Label(r) == r.ID {
		return "trained on earlier documents, and measured only if named with --run"
	}
	return ""
}

// tableNotes says which runs of a table are outdated and, if it names none, why any other is absent.
func (s *systems) tableNotes(rows []evaluate.Row, o EvalOptions) []string {
	var present []*run.Run
	for _, row := range rows {
		for _, system := range row.Systems {
			if trained, ok := system.Retriever.(retriever.Trained); ok {
				present = append(present, trained.Runs()...)
			}
		}
	}
	notes := s.tables.outdatedNotes(present...)
	if len(o.Systems) > 0 {
		return notes
	}
	runs, _ := s.catalog.Runs() // rows has reported one that cannot be read
	absent := map[string][]string{}
	for _, r := range runs {
		if !slices.ContainsFunc(present, func(other *run.Run) bool { return other.ID == r.ID }) && r.Kind.HasModel() {
			why := cmp.Or(s.whyAbsent(r), "not finished")
			absent[why] = append(absent[why], s.catalog.Label(r))
		}
	}
	for _, why := range slices.Sorted(maps.Keys(absent)) {
		notes = append(notes, fmt.Sprintf("Not in the table (%s): %s.", why, strings.Join(absent[why], ", ")))
	}
	return notes
}

// canonical gives the one label of a system that may have several names.
func (s *systems) canonical(name string) string {
	if r, err := s.catalog.Run(name); err == nil {
		return s.catalog.Label(r)
	}
	return name
}

func (s *systems) row(name string) (evaluate.Row, error) {
	r, err := s.named(name)
	return evaluate.Row{Name: name, Systems: []evaluate.System{{Name: name, Retriever: r}}}, err
}

// groupRow finds a group by its name, or by that of one of its runs.
func (s *systems) groupRow(groups []run.SeedGroup, name string) (evaluate.Row, error) {
	if _, last := run.CutLast(name); last {
		groups = atLast(groups)
	}
	if at := slices.IndexFunc(groups, func(g run.SeedGroup) bool { return g.Name == name }); at >= 0 {
		return s.meanRow(groups[at])
	}
	named, err := s.catalog.Run(name)
	if err != nil {
		return s.runlessRow(groups, name)
	}
	for _, group := range groups {
		if slices.ContainsFunc(group.Runs, func(r *run.Run) bool { return r.ID == named.ID }) {
			return s.meanRow(group)
		}
	}
	return evaluate.Row{}, fmt.Errorf("%s has not finished training on today's documents, so it has no place in a mean over seeds", name)
}

// runlessRow is that of a name which is no run's: a system that needs none, or a guided model.
func (s *systems) runlessRow(groups []run.SeedGroup, name string) (evaluate.Row, error) {
	if parts, _ := config.SplitSystem(name); len(parts) > 1 && parts[0] != "" {
		first, err := s.groupRow(groups, parts[0])
		if err != nil {
			return first, err
		}
		if retriever.ModelOf(first.Systems[0].Retriever) != nil {
			return s.guidedMeanRow(first, strings.Join(parts[1:], config.FusionSign))
		}
	}
	return s.meanRow(run.SeedGroup{Name: name})
}

// atLast gives the groups of models, each run at its last checkpoint.
func atLast(groups []run.SeedGroup) (last []run.SeedGroup) {
	for _, group := range groups {
		if !group.Runs[0].Kind.HasModel() {
			continue
		}
		var runs []*run.Run
		for _, r := range group.Runs {
			runs = append(runs, r.AtLast())
		}
		last = append(last, run.SeedGroup{Name: group.Name + run.LastSuffix, Runs: runs})
	}
	return last
}

func (s *systems) meanRow(group run.SeedGroup) (evaluate.Row, error) {
	if len(group.Runs) == 0 {
		row, err := s.row(group.Name)
		row.Mean = true
		return row, err
	}
	row := evaluate.Row{Name: group.Name, Mean: true}
	for _, r := range group.Runs {
		system, err := s.ofRun(r)
		if err != nil {
			return row, err
		}
		row.Systems = append(row.Systems, evaluate.System{Name: r.ID, Retriever: system})
	}
	return row, nil
}
