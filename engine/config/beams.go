package config

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Beams is a beam width, or Exact. It is stored as a number or as the word "exact".
type Beams int

const (
	// Exact asks for best-first search, which prunes nothing.
	Exact Beams = -1
	// MaxBeams is the widest beam.
	MaxBeams Beams = 1000
)

// ParseBeams reads a width from 1 to MaxBeams, or "exact".
func ParseBeams(text string) (Beams, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "exact") {
		return Exact, nil
	}
	width, err := strconv.Atoi(text)
	if err != nil || width < 1 || width > int(MaxBeams) {
		return 0, fmt.Errorf(`must be a whole number from 1 to %d or "exact", not %q`, MaxBeams, text)
	}
	return Beams(width), nil
}

func (b Beams) String() string {
	if b == Exact {
		return "exact"
	}
	return strconv.Itoa(int(b))
}

func (b Beams) literal() string {
	if b == Exact {
		return `"exact"`
	}
	return b.String()
}

// MarshalTOML writes a number or "exact".
func (b Beams) MarshalTOML() ([]byte, error) { return []byte(b.literal()), nil }

// MarshalJSON writes a number or "exact".
func (b Beams) MarshalJSON() ([]byte, error) { return []byte(b.literal()), nil }

// UnmarshalTOML reads what MarshalTOML writes, which includes the 0 of an unset width.
func (b *Beams) UnmarshalTOML(value any) (err error) {
	if text := fmt.Sprint(value); text == "0" {
		*b = 0
	} else if *b, err = ParseBeams(text); err != nil {
		return fmt.Errorf("beams %w", err)
	}
	return nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (b *Beams) UnmarshalJSON(data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil || value == nil {
		return err
	}
	return b.UnmarshalTOML(value)
}
