package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

const commentWidth = 100

// Write replaces the file at path, atomically, with every setting of c under its explanation.
func Write(path string, c Config) error {
	if err := c.check(); err != nil {
		return err
	}
	var text strings.Builder
	text.WriteString("# The settings of a ddro workspace. Override one for a single command with --set key=value.\n")
	fmt.Fprintf(&text, "%s = %d\n", FormatKey, Format)
	section := ""
	for _, s := range schema {
		text.WriteString("\n")
		if s.section != section {
			section = s.section
			fmt.Fprintf(&text, "\n[%s]\n", section)
		}
		help := s.tag.Get("help")
		if len(s.words()) > 0 && s.tag.Get("or") == "" {
			help += " One of: " + strings.Join(s.words(), ", ") + "."
		}
		fmt.Fprintf(&text, "%s%s = %s\n", comment(help), s.name, literal(s.of(c)))
	}
	return replaceFile(path, text.String())
}

func comment(text string) string {
	lines, line := "", "#"
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > commentWidth {
			lines, line = lines+line+"\n", "#"
		}
		line += " " + word
	}
	return lines + line + "\n"
}

// replaceFile keeps the file's permissions, and writes through a symbolic link.
func replaceFile(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := renameio.WriteFile(path, []byte(text), 0o666, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
