package layouts

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"ddro/internal/textfile"
)

// markup is an element of SGML, in which tags have any letter case and need not be closed.
type markup struct {
	text  string
	lower string // text with its ASCII letters in lower case, and so of the same length
}

func newMarkup(text string) markup {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b + 'a' - 'A'
		}
	}
	return markup{text, string(lower)}
}

func (m markup) from(at int) markup { return markup{m.text[at:], m.lower[at:]} }

// opening returns where the first such tag starts, or -1.
func (m markup) opening(tag string) int {
	for from := 0; ; {
		at := strings.Index(m.lower[from:], "<"+tag)
		if at < 0 {
			return -1
		}
		from += at + 1 + len(tag)
		if from == len(m.lower) || strings.IndexByte("> \t\n", m.lower[from]) >= 0 {
			return from - 1 - len(tag)
		}
	}
}

// after returns the text between the first such tag and the next tag of any kind.
func (m markup) after(tag string) string {
	at := m.opening(tag)
	if at < 0 {
		return ""
	}
	_, content, _ := strings.Cut(m.text[at:], ">")
	if next := anyTag.FindStringIndex(content); next != nil {
		return content[:next[0]]
	}
	return content
}

// cut takes out every closed element with this tag, and returns what they held.
func (m *markup) cut(tag string) string {
	var held, kept strings.Builder
	rest, closing := *m, "</"+tag+">"
	for at := rest.opening(tag); at >= 0; at = rest.opening(tag) {
		length := strings.Index(rest.lower[at:], closing)
		if length < 0 {
			break
		}
		_, content, _ := strings.Cut(rest.text[at:at+length], ">")
		held.WriteString(content + "\n")
		kept.WriteString(rest.text[:at] + "\n")
		rest = rest.from(at + length + len(closing))
	}
	if held.Len() > 0 {
		*m = newMarkup(kept.String() + rest.text)
	}
	return held.String()
}

var (
	anyTag = regexp.MustCompile(`<(?:!--[^<>]*--|/?[A-Za-z][^<>]*)>`)
	// The Federal Register's own entities, and XML's mark for literal text.
	trecEntities = strings.NewReplacer("&hyph;", "-", "&blank;", " ", "<![CDATA[", "", "]]>", "")
)

func plainText(marked string) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(trecEntities.Replace(marked), " "))), " ")
}

// elements calls each for every element with one of the tags, and holds one at a time.
func (r *reading) elements(tags []string, each func(line int, element markup) error) error {
	var element strings.Builder
	closing, start := "", 0 // closing is empty between elements
	err := r.lines(func(line textfile.Line) error {
		for rest := newMarkup(line.Text + "\n"); rest.text != ""; {
			for _, tag := range tags {
				if closing != "" {
					break
				}
				if at := rest.opening(tag); at >= 0 {
					rest, closing, start = rest.from(at), "</"+tag+">", line.Number
				}
			}
			if closing == "" {
				return nil
			}
			end := strings.Index(rest.lower, closing)
			if end < 0 {
				element.WriteString(rest.text)
				return r.checkSize(start, element.Len())
			}
			element.WriteString(rest.text[:end])
			whole := newMarkup(element.String())
			if strings.Count(whole.lower, "<docno>") > 1 || strings.Count(whole.lower, "<num>") > 1 {
				return r.at(start, fmt.Errorf("the next record opens before this one's %s", closing))
			}
			if err := each(start, whole); err != nil {
				return r.at(start, err)
			}
			element.Reset()
			rest, closing = rest.from(end+len(closing)), ""
		}
		return nil
	})
	if err == nil && closing != "" {
		return r.at(start, fmt.Errorf("the file ends before this record's %s; copy it again", closing))
	}
	return err
}

func (r *reading) lines(each func(textfile.Line) error) error {
	file, err := textfile.OpenAs(r.path, r.Encoding)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for line, err := range file.Lines() {
		if err == nil {
			err = each(line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) checkSize(line, size int) error {
	if size < textfile.MaxLine {
		return nil
	}
	return r.at(line, fmt.Errorf("the record passes the limit of %d MiB", textfile.MaxLine>>20))
}

func (r *reading) at(line int, err error) error { return fmt.Errorf("%s:%d: %w", r.path, line, err) }
