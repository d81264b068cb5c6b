package team

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// leaving is how long a dismissed process has to end.
const leaving = 5 * time.Second

// A child is a process that the first has started.
type child struct {
	process *os.Process
	ended   chan struct{}
}

// startOthers starts them as copies of this command.
func (t *Team) startOthers() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	for rank := 1; rank < t.Size; rank++ {
		cmd := exec.Command(program, os.Args[1:]...)
		cmd.Stderr = os.Stderr
		cmd.Env = append(os.Environ(),
			ownVariables.rank+"="+strconv.Itoa(rank), ownVariables.size+"="+strconv.Itoa(t.Size), ownVariables.launch[0]+"="+t.launch)
		if _, err := cmd.StdinPipe(); err != nil { // see watchParent
			return err
		}
		if err := cmd.Start(); err != nil {
			return fmt.Errorf("starting %s: %w", t.name(rank), err)
		}
		c := child{cmd.Process, make(chan struct{})}
		t.children = append(t.children, c)
		go func() {
			defer close(c.ended)
			_ = cmd.Wait()
			t.lose(fmt.Errorf("%s has ended (%s)", t.name(rank), cmd.ProcessState))
		}()
	}
	return nil
}

// watchParent notices the first's end even before they have met, since that closes this process's input.
func (t *Team) watchParent() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	t.lose(fmt.Errorf("%s has ended", t.name(0)))
}

// reap waits for the children, and kills those that outstay their time.
func (t *Team) reap(patience time.Duration) {
	deadline := time.Now().Add(patience)
	for _, c := range t.children {
		select {
		case <-c.ended:
		case <-time.After(time.Until(deadline)):
			_ = c.process.Kill()
			<-c.ended
		}
	}
}
