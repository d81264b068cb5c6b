package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"ddro/engine/progress"
	"ddro/internal/table"
)

const (
	redrawEvery = 100 * time.Millisecond
	logEvery    = 10 * time.Second
)

// A progressLine tells what is going on: in one live line on a terminal, else in a line now and then.
type progressLine struct {
	out      io.Writer
	terminal *os.File // nil unless out is one that can redraw a line

	mutex sync.Mutex
	told  time.Time
	drawn bool
}

func newProgressLine(out io.Writer) *progressLine {
	p := &progressLine{out: out, told: time.Now()}
	if file, ok := out.(*os.File); ok && term.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb" {
		p.terminal = file
	}
	return p
}

// say writes a line that stays.
func (p *progressLine) say(format string, values ...any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
	fmt.Fprintln(p.out, table.Plain(fmt.Sprintf(format, values...)))
	p.told = time.Now()
}

// status shows a passing state, unless one was shown a moment ago.
func (p *progressLine) status(line func() string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch since := time.Since(p.told); {
	case p.terminal == nil && since >= logEvery:
		fmt.Fprintln(p.out, table.Plain(line()))
	case p.terminal != nil && since >= redrawEvery:
		width, _, err := term.GetSize(p.terminal.Fd())
		if err != nil || width < 2 {
			width = 80
		}
		fmt.Fprint(p.out, "\r"+ansi.Truncate(table.Plain(line()), width-1, "…")+ansi.EraseLineRight)
		p.drawn = true
	default:
		return
	}
	p.told = time.Now()
}

func (p *progressLine) task(t progress.Update) {
	p.status(func() string { return count(t.Task, t.Done, t.Total) })
}

func count(task string, done, total int) string {
	switch {
	case total > 0:
		return fmt.Sprintf("%s: %d%%", task, 100*int64(done)/int64(total))
	case done > 0:
		return fmt.Sprintf("%s: %d", task, done)
	}
	return task + "…"
}

// clear takes the live line away.
func (p *progressLine) clear() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
}

func (p *progressLine) erase() {
	if p.drawn {
		fmt.Fprint(p.out, "\r"+ansi.EraseLineRight)
		p.drawn = false
	}
}
