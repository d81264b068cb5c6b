package run

import "slices"

// WithoutTeacher reports whether this is the control of a DDRO run that has a teacher. It then trains on
// the same queries as that run, and never sees how the teacher ranks them.
func (m Manifest) WithoutTeacher() bool {
	return m.Kind == Control && m.Settings.DDRO.Teacher != "" && !m.TeacherLabels
}

// ControlNote is the line that a table of these runs needs if a control among them is WithoutTeacher,
// since DDRO's lead over it may then be the teacher's doing. It is empty otherwise.
func ControlNote(runs ...*Run) string {
	i := slices.IndexFunc(runs, func(r *Run) bool { return r.WithoutTeacher() })
	if i < 0 {
		return ""
	}
	return "The control has no teacher: only DDRO learns from the rankings of " + runs[i].Settings.DDRO.Teacher + "."
}
