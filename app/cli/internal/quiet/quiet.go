// Package quiet keeps the headless commands from asking the terminal for its colours.
//
// Bubble Tea's init asks, unless Lip Gloss has been told already. The question swallows what the
// user has typed ahead, and waits five seconds on a terminal that does not answer. Go initialises
// packages in the order of their paths, so this one comes before Bubble Tea.
package quiet

import "github.com/charmbracelet/lipgloss"

func init() { lipgloss.SetHasDarkBackground(true) }

// Ask puts the question after all. The TUI needs the answer, and cannot get it once it has started.
func Ask() { lipgloss.SetHasDarkBackground(lipgloss.DefaultRenderer().Output().HasDarkBackground()) }
