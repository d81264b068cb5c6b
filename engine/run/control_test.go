package run

import (
	"strings"
	"testing"
)

func TestControlNoteIsOnlyForAControlThatLackedTheTeacher(t *testing.T) {
	for _, c := range []struct {
		kind          Kind
		teacher       string
		labels, noted bool
	}{{Control, "bm25", false, true}, {Control, "", false, false}, {Control, "bm25", true, false}, {DDRO, "bm25", false, false}} {
		r := &Run{Manifest: Manifest{Kind: c.kind, TeacherLabels: c.labels}}
		r.Settings.DDRO.Teacher = c.teacher
		if note := ControlNote(r); strings.Contains(note, "no teacher") != c.noted {
			t.Errorf("%+v has the note %q", c, note)
		}
	}
}
