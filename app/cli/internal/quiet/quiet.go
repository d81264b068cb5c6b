// Package quiet keeps the headless commands from asking the terminal for its colours.
//
// Bubble Tea's init asks, unless Lip Gloss has been told already. The question swallows what the
// user has typed ahead, and waits five seconds on a terminal that does not answer. Go initialises
// packages in the order of their paths, so this one comes before Bubble Tea.
package quiet

import (
	"os"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"
)

func init() { lipgloss.SetHasDarkBackground(true) }

// Ask puts the question after all. The TUI needs the answer, and cannot get it once it has started.
// It returns what had been typed, which the question would have swallowed.
func Ask() (typed string) {
	typed = typedAhead()
	lipgloss.SetHasDarkBackground(lipgloss.DefaultRenderer().Output().HasDarkBackground())
	return typed
}

func typedAhead() string {
	if !term.IsTerminal(os.Stdout.Fd()) {
		return ""
	}
	cooked, err := term.MakeRaw(os.Stdin.Fd()) // or else only whole lines could be read
	if err != nil {
		return ""
	}
	defer func() { _ = term.Restore(os.Stdin.Fd(), cooked) }()
	var input unix.FdSet
	input.Set(unix.Stdin)
	if ready, _ := unix.Select(unix.Stdin+1, &input, nil, nil, &unix.Timeval{}); ready < 1 {
		return ""
	}
	buffer := make([]byte, 4096)
	n, _ := os.Stdin.Read(buffer)
	return string(buffer[:n])
}
