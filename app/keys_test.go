package app

import "testing"

func TestKeysTypedBeforeTheWorkspaceOpensAreKept(t *testing.T) {
	s := newHarness(t, kitchen(t), 80, 24)
	s.options.Typed = "2q1\x1b[A"
	open := s.Init()
	s.enter("?", "backspace", " ", "w", "h", "i", "s", "k")
	if s.quitting || s.dialog != nil {
		t.Fatalf("a letter of the query was taken for a command:\n%s", s.text())
	}
	go func() { s.send(open()) }()
	s.shows("q1 whisk")
	s.shows("Whisk")
	s.settle()

	for _, keys := range [][]string{{"q"}, {"2", "a", "ctrl+c"}} {
		s = newHarness(t, "", 80, 24)
		s.enter(keys...)
		if !s.quitting {
			t.Errorf("%v did not quit while the workspace was opening", keys)
		}
	}
}
