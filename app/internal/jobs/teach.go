package jobs

import (
	"context"

	"ddro/engine"
	"ddro/engine/diagnosis"
	"ddro/engine/progress"
	"ddro/views/ranking"
	"ddro/views/systems"
	"ddro/views/teaching"
)

// Teacher is the part of a workspace that keeps feedback.
type Teacher interface {
	Feedback() (entries []diagnosis.Feedback, inForce []bool, err error)
	Teach(ctx context.Context, system string, further []diagnosis.Feedback, report progress.Reporter) (engine.Taught, error)
	TeachAgain(ctx context.Context, report progress.Reporter) (engine.Taught, error)
	Undo(ctx context.Context, system string, number int, report progress.Reporter) (engine.Taught, error)
}

type teachJobs struct {
	Teacher
	explore exploreJobs
	changed func()
}

// Teach returns the jobs of Explore's teaching screen. They call changed after making a run.
func Teach(workspace Searcher, teacher Teacher, changed func()) []Job {
	j := teachJobs{teacher, exploreJobs{Searcher: workspace}, changed}
	return []Job{For(j.teach), For(j.list)}
}

func (j teachJobs) list(context.Context, teaching.List, progress.Reporter) (listed []teaching.Entry, err error) {
	entries, inForce, err := j.Feedback()
	for i, e := range entries {
		listed = append(listed, teaching.Entry{Query: e.Query, Claim: e.Claim(), InForce: inForce[i], Removed: e.Removed != ""})
	}
	return listed, err
}

func (j teachJobs) teach(ctx context.Context, in teaching.Teach, report progress.Reporter) (o teaching.Outcome, err error) {
	var taught engine.Taught
	if in.Undo != 0 {
		taught, err = j.Undo(ctx, in.System, max(in.Undo, 0), report)
	} else {
		taught, err = j.Teach(ctx, in.System, []diagnosis.Feedback{{Query: in.Query, Doc: in.Doc, Over: in.Over}}, report)
	}
	j.changed()
	o = outcomeOf(taught)
	if err != nil || o.Run == "" {
		return o, err
	}
	for i, system := range []string{o.Parent, o.Run} {
		asked := ranking.Search{Checkpoint: systems.Checkpoint{System: system}, Query: in.Query, Beams: in.Beams}
		o.Answers[i], err = j.explore.Search(ctx, system, in.Query, j.explore.traced(asked, report))
		if err != nil {
			return o, err
		}
	}
	return o, nil
}

func outcomeOf(taught engine.Taught) teaching.Outcome {
	dev := taught.Dev
	o := teaching.Outcome{Run: taught.Run, Parent: taught.Parent, Of: len(taught.Lessons), Queries: dev.Queries, Before: dev.Before, After: dev.After}
	o.Met, o.LastMet = taught.Met(), o.Of > 0 && taught.Lessons[o.Of-1].Met
	for _, move := range dev.Better {
		o.Better = append(o.Better, teaching.Move(move))
	}
	for _, move := range dev.Worse {
		o.Worse = append(o.Worse, teaching.Move(move))
	}
	return o
}
