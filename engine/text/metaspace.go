package text

import "slices"

// marking says which words of a Unigram tokenizer start with ▁. The zero value marks none.
type marking struct {
	scheme      string // for a word that no blank precedes: "always", "first" or "never"
	dropsBlanks bool   // a WhitespaceSplit comes first, so that no word follows a blank
}

func newMarking(preTokenizer *step) marking {
	steps := preTokenizer.flatten()
	at := slices.IndexFunc(steps, func(s step) bool { return s.Type == "Metaspace" })
	if at < 0 {
		return marking{dropsBlanks: true}
	}
	m := marking{"always", slices.ContainsFunc(steps[:at], func(s step) bool { return s.Type == "WhitespaceSplit" })}
	switch s := steps[at]; {
	case s.AddPrefixSpace != nil && !*s.AddPrefixSpace: // the older spelling
		m.scheme = "never"
	case s.PrependScheme != "":
		m.scheme = s.PrependScheme
	}
	return m
}

func (m marking) marks(startsText, followsBlank bool) bool {
	return m.scheme == "always" || m.scheme == "first" && startsText || followsBlank && !m.dropsBlanks
}

// spell writes out the splitting that Encode does, which some files leave implicit.
func (m marking) spell(preTokenizer *step) *step {
	steps := slices.DeleteFunc(preTokenizer.flatten(), func(s step) bool { return s.Type == "Metaspace" || s.Type == "WhitespaceSplit" })
	if m.dropsBlanks || m.scheme == "always" {
		steps = slices.Insert(steps, 0, step{Type: "WhitespaceSplit"})
	}
	return &step{Type: "Sequence", PreTokenizers: append(steps, step{Type: "Metaspace", Replacement: boundary, PrependScheme: m.scheme})}
}
