package app

import (
	"strings"
	"testing"
)

func TestTeachingFromExplore(t *testing.T) {
	s := opened(t, trained(t, kitchen(t)), 80, 24)
	s.enter("2")
	s.press("paste", "what drains boiled pasta")
	s.settle()
	s.enter("enter", "j", "j", "t")
	s.shows("is the answer")
	s.enter("a")
	s.shows("rank 3 → 1")
	s.shows("taught")
	for _, part := range []string{"Before ◆ ddro", "Other dev queries", "1 of 1 met"} {
		if !strings.Contains(s.text(), part) {
			t.Errorf("the screen lacks %q:\n%s", part, s.text())
		}
	}
	s.enter("esc")
	s.until("Explore searches with taught", func() bool { return strings.Contains(s.text(), "taught · ") })
	s.settle()
	s.enter("u") // feedback is for the model, whatever guides it
	s.shows("taught+terms · ")
	s.settle()
	s.enter("t", "l")
	s.shows("Choose one to undo it")
	s.enter("enter")
	s.shows("No feedback is left")
}
