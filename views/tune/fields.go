package tune

import (
	"slices"
	"strconv"
	"strings"

	"ddro/engine/config"
	"ddro/internal/sweep"
)

const (
	betaKey   = "ddro.beta"
	sourceKey = "ddro.negatives_from"
)

// field is a setting that can be changed for new trials. Each takes one value or several.
type field struct {
	key, label string
	brief      string   // how a trial's name gives its value
	zero       string   // what 0 means
	usual      []string // what h and l step through, unless the setting is one of some words
}

var grids = []string{"0.4 1.6 6.4 25.6", "0.1 0.2 0.4 0.6 0.8 1"} // the second is the paper's

var fields = []field{
	{key: betaKey, label: "β", usual: slices.Concat(strings.Fields("0.01 0.02 0.05 0.1 0.2 0.4 0.6 0.8 1 2 5 10 20"), grids)},
	{key: "ddro.objective", label: "objective", brief: "%s"},
	{key: sourceKey, label: "negatives", brief: "%s negatives"},
	{key: "ddro.negatives", label: "how many", brief: "%s negatives", usual: strings.Fields("1 2 4 6 8 16 32")},
	{key: "ddro.learning_rate", label: "rate", brief: "rate %s", usual: strings.Fields("1e-6 5e-6 1e-5 2e-5 5e-5 1e-4 2e-4 5e-4 1e-3 3e-3 0.01 0.03 0.06 0.1 0.2 0.5")},
	{key: "ddro.steps", label: "steps", brief: "%s steps", zero: "full", usual: strings.Fields("0 20 50 100 200 500 1000 2000 5000")},
	{key: "ddro.dev_queries", label: "dev queries", brief: "%s of dev", zero: "full", usual: strings.Fields("0 50 100 200 500 1000 2000")},
	{key: sweep.SeedKey, label: "seeds", usual: []string{"0", "0 1", "0 1 2", "0 1 2 3 4"}},
	{key: "ddro.anchor", label: "anchor", brief: "anchor %s", zero: "none", usual: strings.Fields("0 0.05 0.1 0.2 0.5 1 2")},
}

// values splits what was typed, as people type lists. The word for zero is 0.
func (f field) values(text string) []string {
	var values []string
	for _, value := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" ,;[]", r) }) {
		if value == f.zero {
			value = "0"
		}
		value = compact(value)
		if !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// step returns the suggestion after some text, or the one before, going round.
func (f field) step(text string, forward bool) string {
	_, usual := config.Describe(f.key)
	usual = slices.Concat(usual, f.usual)
	at := slices.Index(usual, text)
	if at < 0 { // between two usual values, or a list of the user's own
		value, _ := strconv.ParseFloat(text, 64)
		at = max(slices.IndexFunc(usual, func(choice string) bool { v, _ := strconv.ParseFloat(choice, 64); return v > value }), 0)
		if forward {
			at--
		}
	}
	if forward {
		return usual[(at+1)%len(usual)]
	}
	return usual[(at+len(usual)-1)%len(usual)]
}

// compact gives a number one spelling, the one that people type: 5e-5, 0.2, 100.
func compact(value string) string {
	v, err := strconv.ParseFloat(value, 64)
	switch {
	case err != nil || v >= 1e15:
		return value
	case v > 0 && v < 0.01:
		return strings.Replace(strconv.FormatFloat(v, 'e', -1, 64), "e-0", "e-", 1)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
