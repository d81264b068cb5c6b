package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gofrs/flock"

	"ddro/engine/corpus"
	"ddro/engine/diagnosis"
	"ddro/engine/internal/changes"
	"ddro/engine/internal/evaluate"
	"ddro/engine/internal/feedback"
	"ddro/engine/internal/teach"
	"ddro/engine/internal/trainset"
	"ddro/engine/internal/workdir"
	"ddro/engine/progress"
	"ddro/engine/run"
)

// FeedbackExports are the forms that Teaching.Export writes.
var FeedbackExports = feedback.Exports

// A revision changes the list of feedback before it is taught.
type revision func(context.Context, teach.Course, []diagnosis.Feedback) ([]diagnosis.Feedback, error)

// A taught run is compared with its parent on at most this many dev queries.
const mostCompared = 2000

// Taught is the outcome of teaching. Where no feedback is left to teach there is no run, and no Dev.
type Taught struct {
	Run     string             `json:"run"` // labels
	Parent  string             `json:"parent"`
	Steps   int                `json:"steps"`
	Lessons []diagnosis.Lesson `json:"feedback"` // all that is in force, oldest first
	Dev     diagnosis.Shift    `json:"dev"`      // without the queries that were taught
}

// Met counts the lessons that are.
func (t Taught) Met() (met int) {
	for _, lesson := range t.Lessons {
		if lesson.Met {
			met++
		}
	}
	return met
}

// Teaching keeps a workspace's feedback, and the run "taught" that follows from it. Each call teaches
// all of the feedback afresh to a copy of the parent, so what is undone leaves no trace.
type Teaching struct {
	calls      *calls
	dir        workdir.Dir
	systems    *systems
	supervised *trainset.Supervised
	evaluator  evaluate.Evaluator
}

// Teaching gives the workspace's.
func (w *Workspace) Teaching() Teaching {
	return Teaching{w.calls, w.dir, w.systems, w.supervised, w.evaluator}
}

func (t Teaching) path() string { return t.dir.Path(feedback.FileName) }

// read gives the feedback in today's ids.
func (t Teaching) read() ([]diagnosis.Feedback, error) {
	entries, err := feedback.Read(t.path())
	if err != nil {
		return nil, err
	}
	return entries, feedback.Follow(entries, t.dir, t.evaluator.Corpus)
}

// write marks the feedback that is in today's ids as such, so that it can follow its documents when they change.
func (t Teaching) write(entries []diagnosis.Feedback) error {
	if err := changes.Store(t.dir, t.evaluator.Corpus); err != nil {
		return err
	}
	for i, e := range entries {
		entries[i].Documents = cmp.Or(e.Documents, t.evaluator.Corpus.Fingerprint().Documents)
	}
	return feedback.Write(t.path(), entries)
}

// answers reports whether feedback has given a query an answer that is still there. A file that cannot be read gives none.
func (t Teaching) answers(query string) bool {
	entries, _ := feedback.Read(t.path())
	entries = feedback.On(entries, query)
	if feedback.Follow(entries, t.dir, t.evaluator.Corpus) != nil {
		return false
	}
	for i, inForce := range feedback.InForce(entries) {
		if e := entries[i]; inForce && e.IsAnswer() && e.Removed == "" {
			return true
		}
	}
	return false
}

// Feedback lists it, oldest first, and marks what nothing later overrules.
func (t Teaching) Feedback() (entries []diagnosis.Feedback, inForce []bool, err error) {
	entries, err = t.read()
	return entries, feedback.InForce(entries), err
}

// Export writes the feedback in one of FeedbackExports.
func (t Teaching) Export(out io.Writer, form string) error {
	entries, err := t.read()
	if err != nil {
		return err
	}
	return feedback.Export(out, form, entries, t.evaluator.Corpus)
}

// Teach records any further feedback, and teaches all of it to the named run. A taught run stands for its parent.
func (t Teaching) Teach(ctx context.Context, system string, further []diagnosis.Feedback, report progress.Reporter) (Taught, error) {
	return t.revise(ctx, system, report, func(ctx context.Context, course teach.Course, entries []diagnosis.Feedback) ([]diagnosis.Feedback, error) {
		if len(entries)+len(further) == 0 {
			return nil, errors.New(`there is no feedback to teach: give some, as in "ddro teach QUERY --doc ID"`)
		}
		for _, e := range further {
			if err := course.Check(ctx, e); err != nil {
				return nil, err
			}
			if e.IsAnswer() {
				answer, err := course.Parent.Search(ctx, e.Query, course.Parent.Options())
				if err != nil {
					return nil, err
				}
				if len(answer.Results) > 0 && answer.Results[0].Doc != e.Doc {
					e.Displaced = answer.Results[0].Doc
				}
			}
			entries = append(entries, e)
		}
		return entries, nil
	})
}

// TeachAgain teaches the feedback to the update of the taught run's parent. Without one, it gives no lessons.
func (t Teaching) TeachAgain(ctx context.Context, report progress.Reporter) (Taught, error) {
	taught := t.systems.catalog.Taught()
	if len(taught) == 0 {
		return Taught{}, nil
	}
	parent := taught[len(taught)-1].Parent
	successor := t.systems.catalog.Successor(parent)
	if successor == parent {
		return Taught{}, nil
	}
	return t.revise(ctx, successor, report, func(_ context.Context, _ teach.Course, entries []diagnosis.Feedback) ([]diagnosis.Feedback, error) {
		return entries, nil
	})
}

// Undo takes back the feedback of this number, counted from 1, or for 0 the last. It teaches the rest, as Teach does.
func (t Teaching) Undo(ctx context.Context, system string, number int, report progress.Reporter) (Taught, error) {
	return t.revise(ctx, system, report, func(_ context.Context, _ teach.Course, entries []diagnosis.Feedback) ([]diagnosis.Feedback, error) {
		switch {
		case len(entries) == 0:
			return nil, errors.New("there is no feedback to undo")
		case number < 0 || number > len(entries):
			return nil, fmt.Errorf("there is no feedback number %d: choose from 1 to %d", number, len(entries))
		case number == 0:
			return entries[:len(entries)-1], nil
		}
		return slices.Delete(entries, number-1, number), nil
	})
}

// revise stores the edited feedback before it teaches, so that an interruption loses none.
func (t Teaching) revise(ctx context.Context, system string, report progress.Reporter, edit revision) (Taught, error) {
	return whileOpen(ctx, t.calls, func(ctx context.Context) (Taught, error) {
		lock := flock.New(t.dir.Path(".feedback.lock"))
		if err := lock.Lock(); err != nil {
			return Taught{}, fmt.Errorf("feedback cannot be kept here: %w", err)
		}
		defer func() { _ = lock.Unlock() }()
		course, err := t.course(system, report)
		if err != nil {
			return Taught{}, err
		}
		entries, err := t.read()
		if err != nil {
			return Taught{}, err
		}
		entries, err = edit(context.WithoutCancel(ctx), course, entries)
		if err != nil {
			return Taught{}, err
		}
		if err := t.write(entries); err != nil {
			return Taught{}, err
		}
		return t.teach(ctx, course, entries)
	})
}

func (t Teaching) course(system string, report progress.Reporter) (teach.Course, error) {
	m, err := t.systems.model(system)
	if err == nil && m.Run.Kind == run.Taught {
		m, err = t.systems.model(t.systems.catalog.Successor(m.Run.Parent))
	}
	return teach.Course{Parent: m, Supervised: t.supervised, Report: report}, err
}

func (t Teaching) teach(ctx context.Context, course teach.Course, entries []diagnosis.Feedback) (taught Taught, err error) {
	catalog, parent := t.systems.catalog, course.Parent
	earlier := catalog.Taught()
	var made *run.Run
	taught = Taught{Parent: parent.Label, Dev: diagnosis.Summarise(nil)}
	taught.Lessons, taught.Steps, err = course.Teach(ctx, entries, func(fill func(*run.Run) error) (err error) {
		made, err = catalog.AdoptTaught(parent.Run, feedback.Wordings(entries), fill)
		return err
	})
	if err != nil {
		return taught, err
	}
	needed := func(r *run.Run) bool { return len(catalog.Dependents(r)) > 0 }
	if err := catalog.Remove(slices.DeleteFunc(earlier, needed)...); err != nil || made == nil {
		return taught, err
	}
	taught.Run = catalog.Label(made)
	moves, err := t.evaluator.Moves(ctx, parent, t.systems.modelOf(made), corpus.Dev, mostCompared, course.Report)
	taught.Dev = diagnosis.Summarise(moves)
	return taught, err
}
