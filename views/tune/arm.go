package tune

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/run"
	"ddro/internal/sweep"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/theme"
)

// arm is one row of the table: the runs that differ in nothing but their seed.
type arm struct {
	id      string
	kind    run.Kind
	name    string
	variant string // how it differs from ddro.toml, apart from β; the arms of a family share it
	trial   string // of a control: the id of the arm that it matches
	runs    []views.Run
}

// seeds returns the arm as package sweep knows it.
func (a arm) seeds() sweep.Arm {
	histories := make([]*run.History, len(a.runs))
	for i, r := range a.runs {
		histories[i] = r.History
	}
	return sweep.Arm{Name: a.id, Runs: histories}
}

func (a arm) outcome() sweep.Outcome { return a.seeds().Outcome() }

func (a arm) ink() theme.Ink { return a.runs[0].Ink }

func (a arm) settings() config.Config { return a.runs[0].Run.Settings }

func (a arm) beta() float64 { return a.settings().DDRO.Beta }

func (a arm) title() string { return strings.TrimSpace(a.name + " " + a.variant) }

// short reports whether the arm was given a budget that a full run does not have.
func (a arm) short(today config.Config) bool {
	its := a.settings().DDRO
	return a.kind == run.DDRO && (its.Steps != today.DDRO.Steps || its.DevQueries != today.DDRO.DevQueries)
}

// lead returns the run whose state is shown for the arm: the one that most needs attention.
func (a arm) lead() views.Run {
	order := []run.State{run.Running, run.Queued, run.Broken, run.Died, run.Halted, run.Done}
	return slices.MinFunc(a.runs, func(x, y views.Run) int { return slices.Index(order, x.State) - slices.Index(order, y.State) })
}

func (a arm) where(wanted func(views.Run) bool) []views.Run {
	return slices.DeleteFunc(slices.Clone(a.runs), func(r views.Run) bool { return !wanted(r) })
}

func (a arm) finished() []views.Run {
	return a.where(func(r views.Run) bool { return r.State == run.Done })
}

func ids(runs []views.Run) []string {
	ids := make([]string, len(runs))
	for i, r := range runs {
		ids[i] = r.Run.ID
	}
	return ids
}

var sftLabel = regexp.MustCompile(`^sft(-seed-\d+)?$`)

// armsOf returns today's SFT, with its other seeds, then the controls and trials that start from it.
// An update is none of these: its step 0 is not SFT, and no trial starts from it.
func armsOf(world *views.World) []arm {
	var arms []arm
	reference := world.Config.DDRO.Reference
	armOf := map[string]arm{} // by run
	for _, kind := range []run.Kind{run.SFT, run.Imported, run.DDRO, run.Control} {
		for _, r := range world.Runs {
			if r.Run.Kind != kind || r.Run.Updates != "" {
				continue
			}
			a, s := arm{kind: kind}, r.Run.Settings
			switch matched, parent := armOf[r.Run.Matches], armOf[r.Run.Parent]; {
			case kind == run.SFT && reference == "" && sftLabel.MatchString(r.Label):
				a.id, a.name = "sft", "sft"
			case kind == run.Imported && (r.Label == reference || r.Run.ID == reference):
				a.id, a.name, a.kind = "sft", table.Plain(r.Label), run.SFT
			case kind == run.DDRO && parent.id != "":
				a.id, a.name, a.variant = fmt.Sprint(s.Assignments("ddro", "bm25")), fmt.Sprintf("β %g", s.DDRO.Beta), variant(world.Config, s, "ddro.")
			case kind == run.Control && matched.id != "":
				a.id, a.name, a.trial = fmt.Sprint(s.Assignments("control"), matched.id), "control", matched.id
				a.variant = variant(world.Config, s, "control.")
				if matched.variant != "" || s.DDRO.Beta != world.Config.DDRO.Beta {
					a.variant = strings.TrimSpace("for " + matched.title() + " " + a.variant)
				}
			default:
				continue
			}
			i := slices.IndexFunc(arms, func(other arm) bool { return other.id == a.id })
			if i < 0 {
				i, arms = len(arms), append(arms, a)
			}
			arms[i].runs, armOf[r.Run.ID] = append(arms[i].runs, r), a
		}
	}
	rank := map[run.Kind]int{run.Control: 1, run.DDRO: 2}
	slices.SortStableFunc(arms, func(a, b arm) int {
		return cmp.Or(rank[a.kind]-rank[b.kind], cmp.Compare(a.variant, b.variant), cmp.Compare(a.beta(), b.beta()))
	})
	return arms
}

// variant says in a few words how one section of a run's settings differs from today's, apart from β.
func variant(today, its config.Config, section string) string {
	var words []string
	for _, key := range config.Diff(today, its) {
		if key == betaKey || !strings.HasPrefix(key, section) {
			continue
		}
		value, _ := its.Get(key)
		format := strings.TrimPrefix(key, section) + " %s"
		if i := slices.IndexFunc(fields, func(f field) bool { return f.key == key }); i >= 0 {
			format = fields[i].brief
		}
		words = append(words, fmt.Sprintf(format, table.Plain(compact(value))))
	}
	return strings.Join(words, ", ")
}

// family returns the trials that differ from the selected one only in β, or else the first such group.
func (p *Pane) family() []arm {
	trials := slices.DeleteFunc(slices.Clone(p.arms), func(a arm) bool { return a.kind != run.DDRO })
	if len(trials) == 0 {
		return nil
	}
	selected, _ := p.selected()
	i := slices.IndexFunc(trials, func(a arm) bool { return a.id == selected.id || a.id == selected.trial })
	variant := trials[max(i, 0)].variant
	return slices.DeleteFunc(trials, func(a arm) bool { return a.variant != variant })
}
