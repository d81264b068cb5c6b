// Package teaching is the part of Explore that takes feedback on a result, and shows what it changed.
package teaching

import (
	"ddro/engine/config"
	"ddro/engine/search"
)

// Teach asks for feedback to be recorded and taught, and is answered by an Outcome. Doc alone is the
// query's answer, Over alone is wrong, and with both the first belongs above the second.
type Teach struct {
	System, Query string
	Doc, Over     string       // ids
	Beams         config.Beams // of the searches to show; 0 for the run's own
	// Undo, counted from 1, is the number of the feedback to take back instead; Last is the newest.
	Undo int
}

// Last is the value of Teach.Undo for the newest feedback.
const Last = -1

// List asks for all of the feedback, as a []Entry.
type List struct{}

// An Entry is one piece of feedback.
type Entry struct {
	Query, Claim string
	InForce      bool
	Removed      bool // its document
}

// An Outcome compares the taught run with its parent.
type Outcome struct {
	Run, Parent string           // labels; Run is empty where no feedback is left
	Answers     [2]search.Answer // the parent's and the run's, to the query
	Met, Of     int              // counts of the feedback in force
	LastMet     bool             // the newest is met

	Queries       int     // of dev, without those that were taught
	Before, After float64 // their MRR@10
	Better, Worse []Move
}

// A Move is the change in a dev query's rank. A rank of 0 is outside the top ten.
type Move struct {
	ID, Query     string
	Before, After int
}
