package tune

import (
	"maps"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/internal/sweep"
	"ddro/internal/table"
	"ddro/views"
	"ddro/views/layout"
	"ddro/views/theme"
)

// maxTrials is the most that one key press queues.
const maxTrials = 200

// form is the settings of the next trials: one for each combination of its values.
type form struct {
	world  *views.World
	typed  map[string]string // by key; what is not here is as in ddro.toml
	cursor layout.Cursor
	input  *layout.Input // while a field is edited

	outlook
}

func newForm(world *views.World) form {
	return form{world: world, typed: map[string]string{betaKey: grids[0]}}
}

func (f *form) field() field { return fields[f.cursor.Index] }

func (f *form) today(of field) string {
	value, _ := f.world.Config.Get(of.key)
	if _, words := config.Describe(of.key); value == "" && len(words) > 0 {
		return words[0]
	}
	return compact(value)
}

func (f *form) text(of field) string {
	if text, ok := f.typed[of.key]; ok {
		return text
	}
	return f.today(of)
}

func (f *form) move(key string) {
	if f.input == nil {
		f.cursor.Move(key, len(fields))
	}
}

func (f *form) click(y int) {
	if before := f.cursor.Index; f.cursor.Click(y, len(fields)) && f.cursor.Index == before {
		f.edit()
	}
}

func (f *form) step(forward bool) {
	f.typed[f.field().key] = f.field().step(f.text(f.field()), forward)
}

// edit starts with an empty box, since a value is quicker to type anew than to mend.
func (f *form) edit() { f.input = &layout.Input{Placeholder: f.text(f.field())} }

// commit keeps what was typed, or says why it cannot.
func (f *form) commit() views.Intent {
	if f.input == nil {
		return nil
	}
	values := f.field().values(f.input.Value())
	for _, value := range values {
		if _, err := f.world.Config.With(f.field().key + "=" + value); err != nil {
			return views.Say{Text: err.Error(), Failed: true}
		}
	}
	f.input = nil
	if len(values) > 0 {
		f.typed[f.field().key] = strings.Join(values, " ")
	}
	return nil
}

func (f *form) count() int {
	n := 1
	for _, each := range fields {
		n = min(n*len(each.values(f.text(each))), maxTrials+1)
	}
	return n
}

// trials returns every combination, with β changing fastest, or none if there are too many. Each
// holds only what differs from ddro.toml, and β.
func (f *form) trials() [][]string {
	if f.count() > maxTrials {
		return nil
	}
	var axes [][]string
	for _, each := range slices.Backward(fields) {
		var axis []string
		for _, value := range each.values(f.text(each)) {
			axis = append(axis, each.key+"="+value)
		}
		axes = append(axes, axis)
	}
	var trials [][]string
	for _, point := range sweep.Points(axes...) {
		slices.Reverse(point)
		trials = append(trials, f.changes(point))
	}
	return trials
}

// changes keeps β, and those other assignments of a point that differ from ddro.toml.
func (f *form) changes(point []string) (trial []string) {
	for _, assignment := range point {
		key, value, _ := strings.Cut(assignment, "=")
		if key == betaKey || value != f.today(field{key: key}) {
			trial = append(trial, assignment)
		}
		if key == sourceKey && value != "triples" && f.world.Config.DDRO.Triples != "" {
			trial = append(trial, "ddro.triples=")
		}
	}
	return trial
}

func (f *form) reset() {
	maps.DeleteFunc(f.typed, func(key string, _ string) bool { return key != betaKey })
}

func (f *form) box(focused bool) layout.Box {
	return layout.Box{ID: formBox, Title: "New trials", Draw: func(w, h int) []string {
		lines := f.cursor.Lines(w, min(h-1, len(fields)), len(fields), focused, func(i int) string { return f.row(fields[i], w-2, focused && i == f.cursor.Index) })
		if room := h - len(lines) - 2; room >= 2 {
			help, _ := config.Describe(f.field().key)
			advice := layout.Advice(help, w)
			if len(advice) > room {
				advice = append(advice[:room-1], layout.Cut(advice[room-1]+" "+advice[room], w))
			}
			lines = append(append(lines, ""), advice...)
		}
		lines = append(lines, make([]string, max(h-1-len(lines), 0))...)
		return append(lines, f.summary())
	}}
}

func (f *form) row(of field, w int, current bool) string {
	label := of.label + " "
	if current && f.input != nil {
		return label + " " + f.input.Line(w-layout.Width(label)-1, true)
	}
	text := table.Plain(f.text(of))
	if text == "0" && of.zero != "" {
		text = of.zero
	}
	if f.text(of) != f.today(of) {
		text = theme.Bold.Paint(text)
	}
	if current {
		return layout.Spread(label, theme.Key.Paint("‹ ")+text+theme.Key.Paint(" ›"), w)
	}
	return layout.Spread(theme.Dim.Paint(label), text+"  ", w)
}
