package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// setting is a field of Config, as its tags describe it.
type setting struct {
	key           string // "ddro.beta"
	section, name string // "ddro" and "beta"; a top-level setting has no section
	index         []int
	typ           reflect.Type
	tag           reflect.StructTag
	shapes        []string // the words of its shapes tag, or else of its section's
	path          string
}

// schema is every setting, in the order of Config's fields.
var schema = settingsOf(reflect.TypeFor[Config](), "", nil, "")

func settingsOf(group reflect.Type, section string, index []int, sectionShapes string) []setting {
	var settings []setting
	for field := range group.Fields() {
		name, index := field.Tag.Get("toml"), slices.Concat(index, field.Index)
		shapes := cmp.Or(field.Tag.Get("shapes"), sectionShapes)
		if field.Type.Kind() == reflect.Struct {
			settings = append(settings, settingsOf(field.Type, name, index, shapes)...)
		} else {
			settings = append(settings, setting{joinKey(section, name), section, name, index, field.Type, field.Tag, strings.Fields(shapes), field.Tag.Get("path")})
		}
	}
	return settings
}

func joinKey(section, name string) string {
	if section == "" {
		return name
	}
	return section + "." + name
}

func (s setting) in(c *Config) reflect.Value { return reflect.ValueOf(c).Elem().FieldByIndex(s.index) }

func (s setting) of(c Config) any { return s.in(&c).Interface() }

// Keys returns every setting's key, such as "ddro.beta", in the order of ddro.toml.
func Keys() []string {
	keys := make([]string, len(schema))
	for i, s := range schema {
		keys[i] = s.key
	}
	return keys
}

// Describe returns a setting's explanation and, if it is one of some words, those words.
func Describe(key string) (help string, words []string) {
	s, _ := find(key)
	return s.tag.Get("help"), strings.Fields(s.tag.Get("one"))
}

// IsSetting reports whether a key, such as "ddro.beta", names a setting.
func IsSetting(key string) bool {
	_, known := find(key)
	return known
}

func isSection(name string) bool {
	return name != "" && slices.ContainsFunc(schema, func(s setting) bool { return s.section == name })
}

// SettingError is an unknown key, or a value that its setting does not allow.
type SettingError struct {
	Key     string
	Problem string // reads on from the key: "must be at least 1, not 0"
}

func (e *SettingError) Error() string {
	if _, known := find(e.Key); known {
		return e.Key + " " + e.Problem
	}
	return fmt.Sprintf("%.80q %s", e.Key, e.Problem)
}

func find(key string) (setting, bool) {
	i := slices.IndexFunc(schema, func(s setting) bool { return strings.EqualFold(s.key, key) })
	if i < 0 {
		return setting{}, false
	}
	return schema[i], true
}

// lookUp is find with an error that suggests what was meant.
func lookUp(key string) (setting, error) {
	if s, known := find(key); known {
		return s, nil
	}
	return setting{}, &SettingError{key, "is not a setting; " + suggest(strings.ToLower(key))}
}

// suggest names the nearest key. The right name in the wrong section counts as one slip.
func suggest(key string) string {
	key = key[:min(len(key), 80)]
	name := key[strings.LastIndexByte(key, '.')+1:]
	var nearest []string
	least := len(key) + 100
	for _, s := range schema {
		if s.section != "" && s.section == key {
			return "it is a section, with keys such as " + s.key
		}
		switch d := min(2*distance(key, s.key), 2*distance(name, s.name)+3); {
		case d < least:
			nearest, least = []string{s.key}, d
		case d == least && len(nearest) < 3:
			nearest = append(nearest, s.key)
		}
	}
	return "did you mean " + alternatives(nearest) + "?"
}

func nearestSection(name string) string {
	name = name[:min(len(name), 80)]
	sections := slices.DeleteFunc(slices.Clone(schema), func(s setting) bool { return s.section == "" })
	return slices.MinFunc(sections, func(a, b setting) int {
		return distance(name, a.section) - distance(name, b.section)
	}).section
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			substitute := diagonal
			if a[i] != b[j] {
				substitute++
			}
			diagonal, row[j+1] = row[j+1], min(substitute, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func alternatives(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
