package layouts

import (
	"regexp"
	"strings"

	"ddro/internal/textfile"
)

var (
	opensSMART  = regexp.MustCompile(`^\s*\.I[ \t]+\S+\s+\.[A-Z]\s`)
	smartRecord = regexp.MustCompile(`^\.I\s+(\S+)\s*$`)
	smartField  = regexp.MustCompile(`^\.([A-Z])\s*$`)
)

func isSMART(s sample) bool { return opensSMART.MatchString(s.head) }

// readSMART reads the documents or queries of CACM, CISI, Cranfield and MED: ".I 1" opens a record,
// .T its title and .W its text. Authors, sources, keywords and citations are left out.
func readSMART(r *reading) error {
	r.Form = "SMART's markup"
	var record Document
	var title, text strings.Builder
	var field *strings.Builder // nil in a field that is left out
	finish := func() error {
		if record.ID == "" {
			return nil
		}
		record.Title, record.Text = strings.Join(strings.Fields(title.String()), " "), strings.Join(strings.Fields(text.String()), " ")
		title.Reset()
		text.Reset()
		return r.either(record)
	}
	err := r.lines(func(line textfile.Line) error {
		if opening := smartRecord.FindStringSubmatch(line.Text); opening != nil {
			err := finish()
			record, field = Document{ID: withoutPadding(opening[1]), Line: line.Number}, nil
			return err
		}
		if name := smartField.FindStringSubmatch(line.Text); name != nil {
			field = map[string]*strings.Builder{"T": &title, "W": &text}[name[1]]
		} else if field != nil {
			field.WriteString(line.Text + "\n")
		}
		return r.checkSize(record.Line, title.Len()+text.Len())
	})
	if err != nil {
		return err
	}
	return finish()
}
