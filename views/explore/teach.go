package explore

import (
	"slices"

	"ddro/engine/diagnosis"
	"ddro/views"
	"ddro/views/teaching"
)

// Focus is on one of the teaching screen's boxes for just as long as that is open.
func (p *Pane) Focus() string {
	switch {
	case p.teaching.Open && !teaching.Has(p.Focused):
		return teaching.MovesBox
	case !p.teaching.Open && teaching.Has(p.Focused):
		p.Focused = resultsBox
	}
	return p.Focused
}

// Keys returns the pane's bindings. While the teaching screen is open, only its own apply.
func (p *Pane) Keys() []views.Binding {
	canTeach := func() bool {
		_, chosen := p.lookup.Chosen()
		r, isRun := p.world.Find(p.lookup.Shown.System)
		return p.Typing() == nil && chosen && isRun && r.Run.Kind.HasModel()
	}
	teach := views.Binding{Keys: []string{"t"}, Help: "teach: the chosen document is the answer, is wrong, or belongs above another", Hint: "teach", When: canTeach, Do: func(string) views.Intent {
		p.Focused = resultsBox
		return p.teaching.Menu(&p.lookup)
	}}
	if p.teaching.Open {
		return p.teaching.Keys(p.Focus)
	}
	keys := p.searchKeys()
	why := slices.IndexFunc(keys, func(b views.Binding) bool { return b.Keys[0] == "w" })
	keys = slices.Insert(keys, why+1, teach) // the footer has room for only the first few
	return append(keys, p.teaching.Keys(p.Focus)...)
}

// teach gives the teaching screen the messages that are for it, and reports whether nothing else needs this one.
func (p *Pane) teach(msg any) (intent views.Intent, taken bool) {
	switch msg := msg.(type) {
	case views.Click:
		p.teaching.Click(msg)
		return nil, p.teaching.Open
	case views.Wheel:
		p.teaching.Move(msg.Box, msg.Key)
		return nil, p.teaching.Open
	case views.Open:
		p.teaching.Open = false
	}
	intent, system := p.teaching.Update(p.query.Collection, msg)
	if system == "" {
		return intent, intent != nil
	}
	p.system = system
	p.review.of, p.review.checked, p.review.support = "", "", diagnosis.Support{} // a taught query is neither corrected nor doubted
	return views.Batch{intent, p.ask()}, true
}
