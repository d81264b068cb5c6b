package views

import "time"

// Intent is something that a pane wants done: nil, one of the types below, or a type of the pane's
// own for which the app has a job. A newer intent cancels the pane's older one of the same type,
// or, if the type has a method Lane() string, the one of the same type and lane.
type Intent any

type (
	// Batch is several intents, started in order.
	Batch []Intent
	// Cancel ends the job that Intent would supersede.
	Cancel struct{ Intent Intent }
	// After sends Msg to the pane after a delay. A newer After with a Msg of the same type
	// replaces it, and Cancel{After{Msg: …}} drops it.
	After struct {
		Delay time.Duration
		Msg   any
	}
	// Say shows a line in the footer for a few seconds.
	Say struct {
		Text   string
		Failed bool
	}
	// Open turns to the pane of that name ("Explore"), which is sent Shown and then this Open.
	// Any other field may be empty.
	Open struct {
		Pane    string
		Query   string // its text
		QueryID string // of a judged query
		Doc     string // a document's id
		System  string // a run's label, or bm25
		Against string // a second system, to compare with
	}
	// Start trains or resumes the runs with these IDs; with none, today's SFT, DDRO and control.
	Start struct{ IDs []string }
	// Stop has runs save and stop, or leave the queue, along with all that wait for them.
	Stop struct{ IDs []string }
	// Menu asks the user to choose. The chosen item's Do is called, and its intent carried out.
	Menu struct {
		Title, Text string
		Items       []Item
		Index       int  // where the cursor starts
		Filter      bool // typing narrows the items, for a long list
	}
)

// Item is one choice of a Menu. Label and Aside may be painted.
type Item struct {
	Key          string // chooses it at once; optional
	Label, Aside string
	Do           func() Intent
}
