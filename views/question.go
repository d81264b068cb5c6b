package views

import "slices"

// Question is a query's text, and its id if it is a judged one.
type Question struct {
	Text string `json:"text"`
	ID   string `json:"id,omitempty"`
}

// MaxHistory is the most questions that a History keeps.
const MaxHistory = 200

// History is questions that were asked, each once, the oldest first.
type History []Question

// With returns the history with some questions as its newest. The oldest make room for them.
func (h History) With(questions ...Question) History {
	h = slices.Clone(h)
	for _, q := range questions {
		h = append(slices.DeleteFunc(h, func(earlier Question) bool { return earlier.Text == q.Text }), q)
	}
	return h[max(len(h)-MaxHistory, 0):]
}
