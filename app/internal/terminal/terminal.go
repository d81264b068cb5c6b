// Package terminal puts a tea.Model on the user's terminal, and gives the terminal back however the program ends.
package terminal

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

// Present reports whether the program's input and output are a terminal that can show a full screen.
func Present() bool {
	return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) && os.Getenv("TERM") != "dumb"
}

// Terminal paints a model's frames as they change. It replaces Bubble Tea's renderer, which wakes 60 times
// a second: that costs an idle screen over 1% of a core, and keeps a result waiting for up to 17 ms.
type Terminal struct {
	ctx     context.Context
	model   tea.Model
	program *tea.Program
	frames  chan string // holds the newest frame that is not painted yet
	resized chan os.Signal

	mutex  sync.Mutex
	cooked *term.State // the shell's terminal settings; nil while the shell has the terminal
	shown  []string    // the lines on the screen
}

// New prepares to show a model until it quits or ctx ends.
func New(ctx context.Context, model tea.Model) *Terminal {
	t := &Terminal{ctx: ctx, model: model, frames: make(chan string, 1), resized: make(chan os.Signal, 1)}
	// The caller ends ctx on a signal. Bubble Tea's own signal handler would race with that, and could block for ever.
	t.program = tea.NewProgram(t, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithoutRenderer(), tea.WithoutCatchPanics())
	return t
}

// Run takes over the terminal, runs the update loop, and gives the terminal back.
func (t *Terminal) Run() error {
	defer t.release()
	if err := t.take(); err != nil {
		return err
	}
	if w, h, err := term.GetSize(os.Stdout.Fd()); err == nil {
		t.model.Update(tea.WindowSizeMsg{Width: w, Height: h})
	}
	go t.paintFrames()
	go t.watchSize()
	if _, err := t.program.Run(); err != nil && t.ctx.Err() == nil {
		return err
	}
	return nil
}

// Send gives the update loop a message, from any goroutine.
func (t *Terminal) Send(msg tea.Msg) { t.program.Send(msg) }

// Init starts the model.
func (t *Terminal) Init() tea.Cmd { return t.model.Init() }

// Update passes a message to the model. After a change of size, every line is painted again.
func (t *Terminal) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if _, resized := msg.(tea.WindowSizeMsg); resized {
		t.mutex.Lock()
		t.shown = nil
		t.mutex.Unlock()
	}
	_, command := t.model.Update(msg)
	return t, command
}

// View queues the model's frame for painting, in place of any that still waits.
func (t *Terminal) View() string {
	select {
	case <-t.frames:
	default:
	}
	t.frames <- t.model.View()
	return ""
}

func (t *Terminal) take() (err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.cooked, err = term.MakeRaw(os.Stdin.Fd())
	if err != nil {
		return err
	}
	t.shown = nil
	_, err = io.WriteString(os.Stdout, takeScreen)
	return err
}

// release gives the terminal back. Errors are ignored: they mean that the terminal has been closed.
func (t *Terminal) release() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.cooked != nil {
		_, _ = io.WriteString(os.Stdout, restoreScreen)
		_ = term.Restore(os.Stdin.Fd(), t.cooked)
		t.cooked = nil
	}
}

// Suspend stops the process until the shell continues it.
func (t *Terminal) Suspend() error {
	t.release()
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(0, syscall.SIGTSTP) == nil {
		select {
		case <-continued:
		case <-time.After(time.Second): // without a shell's job control, SIGTSTP is ignored
		}
	}
	select {
	case t.resized <- syscall.SIGWINCH: // the size may have changed while the process was stopped
	default:
	}
	return t.take()
}

// watchSize tells the model of each new size.
func (t *Terminal) watchSize() {
	signal.Notify(t.resized, syscall.SIGWINCH)
	defer signal.Stop(t.resized)
	for {
		if w, h, err := term.GetSize(os.Stdout.Fd()); err == nil {
			t.Send(tea.WindowSizeMsg{Width: w, Height: h})
		}
		select {
		case <-t.ctx.Done():
			return
		case <-t.resized:
		}
	}
}

func (t *Terminal) paintFrames() {
	for {
		select {
		case <-t.ctx.Done():
			return
		case frame := <-t.frames:
			if t.paint(strings.Split(frame, "\n")) {
				time.Sleep(framePause)
			}
		}
	}
}

// paint writes the lines that have changed, and reports whether there were any.
func (t *Terminal) paint(lines []string) bool {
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
