package corpus

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"unicode"

	"ddro/internal/textfile"
)

func readTextFolder(files inventory, encoding string, add func(where string, document Document) error) error {
	for _, path := range files.documents {
		document, err := readText(path, encoding)
		if err != nil {
			return err
		}
		relative, err := filepath.Rel(files.textFolder, path)
		if err != nil {
			return err
		}
		document.ID = textID(filepath.ToSlash(relative))
		if err := add(relative, document); err != nil {
			return err
		}
	}
	return nil
}

// textID escapes white space as a URL does, since qrels and run files cannot hold it.
func textID(path string) string {
	var id strings.Builder
	for _, r := range path {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			id.WriteString(url.PathEscape(string(r)))
		} else {
			id.WriteRune(r)
		}
	}
	return id.String()
}

// readText takes the title from front matter, else from an opening heading, else from the file's name.
func readText(path, encoding string) (Document, error) {
	file, err := textfile.OpenAs(path, encoding)
	if err != nil {
		return Document{}, err
	}
	defer func() { _ = file.Close() }()
	var content strings.Builder
	for line, err := range file.Lines() {
		if err != nil {
			return Document{}, err
		}
		if content.Len()+len(line.Text) >= textfile.MaxLine {
			return Document{}, fmt.Errorf("%s:%d: the document passes the limit of %d MiB; split the file", path, line.Number, textfile.MaxLine>>20)
		}
		content.WriteString(line.Text)
		content.WriteByte('\n')
	}
	document := frontMatter(strings.TrimSpace(content.String()))
	if heading, rest, found := cutHeading(document.Text); found && (document.Title == "" || document.Title == heading) {
		document.Title, document.Text = heading, strings.TrimSpace(rest)
	}
	if document.Title == "" {
		name := strings.TrimSuffix(filepath.Base(path), ".gz")
		document.Title = strings.NewReplacer("_", " ", "-", " ").Replace(strings.TrimSuffix(name, filepath.Ext(name)))
	}
	return document, nil
}

// frontMatter reads the title and URL from a block of "key: value" lines between two "---".
func frontMatter(text string) Document {
	rest, opened := strings.CutPrefix(text+"\n", "---\n")
	block, body, closed := strings.Cut(rest, "\n---\n")
	if first, _, _ := strings.Cut(block, "\n"); !opened || !closed || !strings.Contains(first, ":") {
		return Document{Text: text}
	}
	document := Document{Text: strings.TrimSpace(body)}
	for line := range strings.Lines(block) {
		key, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		if n := len(value); n >= 2 && value[0] == value[n-1] && (value[0] == '"' || value[0] == '\'') {
			value = value[1 : n-1]
		}
		switch strings.ToLower(key) {
		case "title":
			document.Title = value
		case "url":
			document.URL = value
		}
	}
	return document
}

// cutHeading knows both of Markdown's spellings: a leading "#", and a line of "=" beneath.
func cutHeading(text string) (heading, rest string, found bool) {
	first, rest, _ := strings.Cut(text, "\n")
	if heading, found := strings.CutPrefix(first, "# "); found {
		return strings.TrimSpace(heading), rest, true
	}
	rule, rest, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(first), rest, strings.HasPrefix(rule, "==") && strings.Trim(rule, "= ") == ""
}
