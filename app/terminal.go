package app

import (
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

const (
	takeScreen = ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + ansi.ResetModeAutoWrap +
		ansi.SetModeBracketedPaste + ansi.SetModeMouseNormal + ansi.SetModeMouseExtSgr
	restoreScreen = ansi.ResetModeMouseExtSgr + ansi.ResetModeMouseNormal + ansi.ResetModeBracketedPaste +
		ansi.SetModeAutoWrap + ansi.ShowCursor + ansi.ResetModeSynchronizedOutput + ansi.ResetModeAltScreenSaveCursor

	framePause = 8 * time.Millisecond // the least time between two frames
)

// terminal shows a model's frames as they change. Bubble Tea's own renderer wakes 60 times a
// second, which costs an idle screen over 1% of a core and keeps a result waiting for up to 17 ms.
type terminal struct {
	*model
	frames chan string // holds the newest that is not painted yet

	mutex  sync.Mutex
	cooked *term.State // nil while the shell has the terminal
	shown  []string
}

// Update keeps the terminal as the program's model.
func (t *terminal) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if _, resized := msg.(tea.WindowSizeMsg); resized {
		t.mutex.Lock()
		t.shown = nil
		t.mutex.Unlock()
	}
	_, command := t.model.Update(msg)
	return t, command
}

// View hands the frame to the painter.
func (t *terminal) View() string {
	select {
	case <-t.frames:
	default:
	}
	t.frames <- t.model.View()
	return ""
}

func (t *terminal) take() (err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.cooked, err = term.MakeRaw(os.Stdin.Fd())
	if err != nil {
		return err
	}
	t.shown = nil
	t.w, t.h, _ = term.GetSize(os.Stdout.Fd())
	_, err = io.WriteString(os.Stdout, takeScreen)
	return err
}

// release gives the terminal back. If that fails, the terminal has gone.
func (t *terminal) release() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.cooked != nil {
		_, _ = io.WriteString(os.Stdout, restoreScreen)
		_ = term.Restore(os.Stdin.Fd(), t.cooked)
		t.cooked = nil
	}
}

// suspend stops the process until the shell continues it.
func (t *terminal) suspend() error {
	t.release()
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(0, syscall.SIGTSTP) == nil {
		select {
		case <-continued:
		case <-time.After(time.Second): // with no shell above, the signal is ignored
		}
	}
	return t.take()
}

// watchSize tells the model of each new size.
func (t *terminal) watchSize(ctx context.Context) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	for {
		if w, h, err := term.GetSize(os.Stdout.Fd()); err == nil {
			t.send(tea.WindowSizeMsg{Width: w, Height: h})
		}
		select {
		case <-ctx.Done():
			return
		case <-resized:
		}
	}
}

func (t *terminal) paintFrames(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case frame := <-t.frames:
			if t.paint(strings.Split(frame, "\n")) {
				time.Sleep(framePause)
			}
		}
	}
}

// paint writes the lines that have changed, and reports whether there were any.
func (t *terminal) paint(lines []string) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var changes strings.Builder
	for y, line := range lines {
		if y >= len(t.shown) || line != t.shown[y] {
			changes.WriteString(ansi.CursorPosition(1, y+1) + line)
		}
	}
	if t.cooked == nil || changes.Len() == 0 {
		return false
	}
	t.shown = lines
	_, _ = io.WriteString(os.Stdout, ansi.SetModeSynchronizedOutput+changes.String()+ansi.ResetModeSynchronizedOutput)
	return true
}
