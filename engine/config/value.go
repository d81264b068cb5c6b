package config

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
)

// maxTextBytes bounds a setting's text as it is written, so that its line is within maxLineBytes.
const maxTextBytes = 4000

var beamsType = reflect.TypeFor[Beams]()

// accept checks a value from TOML against the setting's type and tags, and returns it as that type.
func (s setting) accept(raw any) (any, error) {
	if number, is := raw.(int64); is {
		raw = int(number)
	}
	if value, ok := s.convert(raw); ok {
		return value, nil
	}
	problem := fmt.Sprintf("must be %s, not %s", s.allowed(), describe(raw))
	if text, quoted := raw.(string); quoted {
		if _, ok := s.convert(unquoted(text)); ok {
			problem += "; leave out the quotes"
		}
	}
	return nil, &SettingError{s.key, problem}
}

func (s setting) convert(raw any) (any, bool) {
	if s.typ == beamsType {
		beams, err := ParseBeams(fmt.Sprint(raw))
		return beams, err == nil
	}
	kind := s.typ.Kind()
	switch value := raw.(type) {
	case bool:
		return value, kind == reflect.Bool
	case int:
		if kind == reflect.Float64 {
			return s.convert(float64(value))
		}
		return value, kind == reflect.Int && s.inRange(float64(value))
	case float64:
		if value == 0 {
			value = 0 // not −0, which would change a run's hash
		}
		if kind == reflect.Int && value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return s.convert(int(value))
		}
		return value, kind == reflect.Float64 && s.inRange(value)
	case string:
		if words := s.words(); len(words) > 0 {
			word := strings.ToLower(strings.TrimSpace(value))
			if slices.Contains(words, word) || s.tag.Get("or") == "" || word == "" {
				return word, slices.Contains(words, word)
			}
		}
		return value, kind == reflect.String && utf8.ValidString(value) && len(quote(value)) <= maxTextBytes
	}
	return nil, false
}

func (s setting) words() []string { return strings.Fields(s.tag.Get("one")) }

func (s setting) inRange(number float64) bool {
	bound := func(tag string, otherwise float64) float64 {
		if limit, err := strconv.ParseFloat(s.tag.Get(tag), 64); err == nil {
			return limit
		}
		return otherwise
	}
	return number >= bound("min", -math.MaxFloat64) && number > bound("above", math.Inf(-1)) && number <= bound("max", math.MaxFloat64)
}

// allowed says in words what accept takes.
func (s setting) allowed() string {
	switch kind := s.typ.Kind(); {
	case s.typ == beamsType:
		return fmt.Sprintf(`a whole number from 1 to %d or "exact"`, MaxBeams)
	case len(s.words()) > 0:
		return s.limits()
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.String:
		return fmt.Sprintf("UTF-8 text in quotes, of up to %d bytes", maxTextBytes)
	case kind == reflect.Int:
		return strings.TrimSpace("a whole number " + s.limits())
	default:
		return strings.TrimSpace("a number " + s.limits())
	}
}

// limits puts the tags one, min, above and max into words.
func (s setting) limits() string {
	least, above, most := s.tag.Get("min"), s.tag.Get("above"), s.tag.Get("max")
	switch {
	case least != "" && most != "":
		return "from " + least + " to " + most
	case least != "":
		return "from " + least + " up"
	case above != "" && most != "":
		return "above " + above + " and up to " + most
	case above != "":
		return "above " + above
	case most != "":
		return "up to " + most
	}
	if other := s.tag.Get("or"); other != "" {
		return alternatives(append(s.words(), other))
	}
	return alternatives(s.words())
}

// parse reads the right side of key=value, where text needs no quotes.
func (s setting) parse(text string) (any, error) {
	trimmed := strings.TrimSpace(text)
	if len(trimmed) > 1 && strings.Contains(`"'`, trimmed[:1]) && strings.HasSuffix(trimmed, trimmed[:1]) {
		var quoted struct{ Text string }
		if _, err := toml.Decode("text = "+trimmed, &quoted); err != nil {
			return nil, &SettingError{s.key, "is badly quoted; leave the quotes out, or follow TOML's rules"}
		}
		text, trimmed = quoted.Text, quoted.Text
	}
	if s.typ.Kind() == reflect.String {
		return s.accept(text)
	}
	return s.accept(unquoted(trimmed))
}

// unquoted returns the number or truth value that text spells, or else text.
func unquoted(text string) any {
	digits := strings.ReplaceAll(text, "_", "")
	if whole, err := strconv.Atoi(digits); err == nil {
		return whole
	}
	if number, err := strconv.ParseFloat(digits, 64); err == nil {
		return number
	}
	if word := strings.ToLower(text); word == "true" || word == "false" {
		return word == "true"
	}
	return text
}

// plain is a value as a user would type it after key=.
func plain(value any) string {
	if number, is := value.(float64); is {
		return strings.Replace(strconv.FormatFloat(number, 'g', -1, 64), "e-0", "e-", 1)
	}
	return fmt.Sprint(value)
}

// literal is a value as TOML.
func literal(value any) string {
	switch value := value.(type) {
	case Beams:
		return value.literal()
	case string:
		return quote(value)
	case float64:
		if text := plain(value); strings.Trim(text, "-0123456789") == "" {
			return text + ".0"
		}
	}
	return plain(value)
}

func quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

// describe names a refused value, briefly and safely for a terminal.
func describe(raw any) string {
	switch value := raw.(type) {
	case string:
		return fmt.Sprintf("%.60q", value)
	case map[string]any:
		return "a table"
	case []any, []map[string]any:
		return "a list"
	}
	return plain(raw)
}
