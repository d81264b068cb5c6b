package app

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
)

var scratch string // a folder that lasts for all the tests

func TestMain(m *testing.M) {
	var err error
	scratch, err = os.MkdirTemp("", "ddro-app-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", filepath.Join(scratch, "ddro"), "ddro").CombinedOutput()
})

func program(tb testing.TB) string {
	tb.Helper()
	if output, err := build(); err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(scratch, "ddro")
}

// console is the real program in a pseudo-terminal.
type console struct {
	*exec.Cmd
	tb        testing.TB
	keys, tty *os.File
	screen    vt10x.Terminal
	painted   chan struct{}
}

// launch runs a command on a terminal that outlives it, as a shell's does.
func launch(tb testing.TB, w, h int, command ...string) *console {
	tb.Helper()
	keys, tty, err := pty.Open()
	if err == nil {
		err = pty.Setsize(keys, &pty.Winsize{Cols: uint16(w), Rows: uint16(h)})
	}
	if err != nil {
		tb.Fatal(err)
	}
	c := &console{exec.Command(command[0], command[1:]...), tb, keys, tty, vt10x.New(vt10x.WithSize(w, h), vt10x.WithWriter(keys)), make(chan struct{}, 1)}
	c.Stdin, c.Stdout, c.Stderr, c.SysProcAttr = tty, tty, tty, &syscall.SysProcAttr{Setsid: true}
	c.Env = append(os.Environ(), "TERM=screen-256color")
	if err := c.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _, _, _, _ = c.Process.Kill(), c.Wait(), tty.Close(), keys.Close() })
	go c.read()
	return c
}

func (c *console) read() {
	var pending []byte // may end in half a character
	for buffer := make([]byte, 1<<16); ; {
		n, err := c.keys.Read(buffer)
		if err != nil {
			return
		}
		pending = append(pending, buffer[:n]...)
		whole := bytes.LastIndexFunc(pending, func(r rune) bool { return r < 0x80 }) + 1
		_, _ = c.screen.Write(pending[:whole])
		pending = pending[whole:]
		select {
		case c.painted <- struct{}{}:
		default:
		}
	}
}

func (c *console) enter(keys string) {
	if _, err := c.keys.WriteString(keys); err != nil {
		c.tb.Fatal(err)
	}
}

func (c *console) until(what string, so func() bool) {
	c.tb.Helper()
	for timeout := time.After(2 * time.Minute); !so(); {
		select {
		case <-c.painted:
		case <-timeout:
			c.tb.Fatalf("waited in vain for %s:\n%s", what, c.screen.String())
		}
	}
}

func (c *console) shows(pattern string) {
	c.tb.Helper()
	wanted := regexp.MustCompile(pattern)
	c.until(pattern, func() bool { return wanted.MatchString(c.screen.String()) })
}

// restored waits for the normal screen, and checks that the terminal echoes lines again.
func (c *console) restored() {
	c.tb.Helper()
	c.until("the normal screen", func() bool {
		c.screen.Lock()
		defer c.screen.Unlock()
		return c.screen.Mode()&(vt10x.ModeAltScreen|vt10x.ModeMouseMask) == 0 && c.screen.CursorVisible()
	})
	if state, err := term.GetState(c.tty.Fd()); err != nil || state.Lflag&(syscall.ECHO|syscall.ICANON) != syscall.ECHO|syscall.ICANON {
		c.tb.Errorf("the terminal is still raw (%v)", err)
	}
}
