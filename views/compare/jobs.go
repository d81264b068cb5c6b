package compare

import (
	"reflect"

	"ddro/engine/diagnosis"
	"ddro/engine/search"
	"ddro/eval"
	"ddro/internal/labels"
	"ddro/views"
	"ddro/views/systems"
)

// Evaluate asks for the Scores of some systems on a split.
type Evaluate struct {
	Systems []systems.Checkpoint
	Split   string
	Labels  string // the file that tui.slices names, if any
}

// Scores are systems' rankings of a split, and what they come to.
type Scores struct {
	Report   eval.Report // with each query's values, and no comparisons
	Rankings map[string]eval.Run
	Failed   map[string]error // the systems that are not in the report
	Seen     map[string]bool  // by query id: its answer had a training query

	Labels     []labels.Label
	LabelsNote string // what was wrong with their file, if anything
}

// Cause names the misses of a system on a split.
type Cause struct {
	systems.Checkpoint
	Split string
}

// Misses are the queries with no answer in the top ten, by id.
type Misses map[string]diagnosis.Miss

// Diagnose asks for the Misses of each Cause, as a map[Cause]Misses.
type Diagnose struct{ Of []Cause }

// ScoreTokens asks how some systems score a document's docid, token by token.
type ScoreTokens struct {
	Systems []systems.Checkpoint
	Query   string
	Doc     int
}

// TokenScores answers a ScoreTokens.
type TokenScores struct {
	Doc    int
	Tokens map[string][]search.Token // by system
}

// job follows the latest intent of one type.
type job[I any] struct {
	asked           I
	busy, cancelled bool
	progress        views.Progress
	err             error
}

// start returns the intent, unless it is the one that was last asked.
func (j *job[I]) start(in I) views.Intent {
	if reflect.DeepEqual(in, j.asked) {
		return nil
	}
	*j = job[I]{asked: in, busy: true}
	return in
}

func (j *job[I]) cancel() views.Intent {
	j.cancelled, j.busy = j.cancelled || j.busy, false
	return views.Cancel{Intent: j.asked}
}

// forget lets the same intent be started again.
func (j *job[I]) forget() { *j = job[I]{} }

// receive takes the job's Progress or Done, and reports whether it has ended.
func (j *job[I]) receive(msg any) bool {
	switch msg := msg.(type) {
	case views.Progress:
		if _, ok := msg.Intent.(I); ok {
			j.progress = msg
		}
	case views.Done:
		if _, ok := msg.Intent.(I); ok {
			j.busy, j.err = false, msg.Err
			return true
		}
	}
	return false
}
