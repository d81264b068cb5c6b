package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const presetKey = "preset"

// values holds accepted values by their settings' keys.
type values map[string]any

func (v values) over(c Config) Config {
	for _, s := range schema {
		if value, given := v[s.key]; given {
			s.in(&c).Set(reflect.ValueOf(value))
		}
	}
	return c
}

// parseAssignments reads key=value pairs, of which the last for a key wins.
func parseAssignments(assignments []string) (values, error) {
	parsed := values{}
	for _, assignment := range assignments {
		key, text, found := strings.Cut(assignment, "=")
		if !found {
			return nil, &SettingError{assignment, "has no value; write key=value, as in ddro.beta=0.2"}
		}
		if strings.HasSuffix(key, " ") {
			text = strings.TrimSpace(text)
		}
		s, err := lookUp(strings.TrimSpace(key))
		if err != nil {
			return nil, err
		}
		parsed[s.key], err = s.parse(text)
		if err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

// With returns c with assignments such as "ddro.beta=0.2" made; text needs no quotes. A new preset
// replaces the settings that c has at the old preset's values, and goes beneath the other
// assignments. The error for a wrong assignment is a *SettingError, and c comes back unchanged.
func (c Config) With(assignments ...string) (Config, error) {
	assigned, err := parseAssignments(assignments)
	if err != nil {
		return c, err
	}
	next := c
	if name, given := assigned[presetKey].(string); given && name != c.Preset {
		next, err = c.withPreset(name)
		if err != nil {
			return c, err
		}
	}
	next = assigned.over(next)
	if conflict := next.conflict(); conflict != nil {
		return c, conflict
	}
	return next, nil
}

func (c Config) withPreset(name string) (Config, error) {
	var old Config
	next, err := Preset(name)
	if err == nil && c.Preset != "" {
		old, err = Preset(c.Preset)
	}
	return c.Rebase(old, next), err
}

// Rebase returns next, but for the settings in which c departs from old, which keep c's values.
func (c Config) Rebase(old, next Config) Config {
	own := values{}
	for _, s := range schema {
		if s.of(c) != s.of(old) {
			own[s.key] = s.of(c)
		}
	}
	return own.over(next)
}

// WithValues returns c with values as TOML gives them, by key. The error is a *SettingError.
func (c Config) WithValues(raw map[string]any) (Config, error) {
	accepted := values{}
	for key, value := range raw {
		s, err := lookUp(key)
		if err != nil {
			return c, err
		}
		accepted[s.key], err = s.accept(value)
		if err != nil {
			return c, err
		}
	}
	return accepted.over(c), nil
}

// conflict checks what the tags cannot, since it takes two settings.
func (c Config) conflict() *SettingError {
	if m := c.Model; m.Heads > 0 && m.Width%m.Heads != 0 {
		return &SettingError{"model.heads", fmt.Sprintf("must divide model.width, and %d does not divide %d", m.Heads, m.Width)}
	}
	return nil
}

// check holds every setting to its tags.
func (c Config) check() error {
	for _, s := range schema {
		if _, err := s.accept(s.of(c)); err != nil {
			return err
		}
	}
	if conflict := c.conflict(); conflict != nil {
		return conflict
	}
	return nil
}

// Get returns a setting's value, without quotes.
func (c Config) Get(key string) (string, bool) {
	s, known := find(key)
	if !known {
		return "", false
	}
	return plain(s.of(c)), true
}

// Values returns some settings' values, by key.
func (c Config) Values(keys []string) map[string]any {
	chosen := map[string]any{}
	for _, key := range keys {
		if s, known := find(key); known {
			chosen[s.key] = s.of(c)
		}
	}
	return chosen
}

var needsNoQuotes = regexp.MustCompile(`^[\w./+-]+$`)

// Assignments returns key=value, sorted, for each non-zero setting whose key or section is among
// the prefixes, or for all of them if none is given. With reads them back. Runs store a hash
// of these as their key, so another spelling needs a migration.
func (c Config) Assignments(prefixes ...string) []string {
	var assignments []string
	for _, s := range schema {
		wanted := len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(prefix string) bool {
			return prefix == s.key || strings.HasPrefix(s.key, strings.TrimSuffix(prefix, ".")+".")
		})
		if !wanted || s.in(&c).IsZero() {
			continue
		}
		assignments = append(assignments, Assignment(s.key, s.of(c)))
	}
	slices.Sort(assignments)
	return assignments
}

// Assignment spells a key and a value as With and Edit read them.
func Assignment(key string, value any) string {
	text := plain(value)
	if !needsNoQuotes.MatchString(text) {
		text = quote(text)
	}
	return key + "=" + text
}

// Diff returns the keys at which a and b differ, in the order of Keys.
func Diff(a, b Config) []string {
	var keys []string
	for _, s := range schema {
		if s.of(a) != s.of(b) {
			keys = append(keys, s.key)
		}
	}
	return keys
}
