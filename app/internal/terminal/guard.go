package terminal

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"syscall"
)

// guardScript waits for a crash report or for the end of its input, puts the terminal right, and
// repeats the start of the report, which would otherwise vanish with the alternate screen.
const guardScript = `trap '' TTOU INT
IFS= read -r first
stty sane <&2
printf '%s' "$1"
[ -z "$first" ] || { printf 'ddro crashed: %s\n' "$first"; sed -n 1,40p; }`

// Guard starts a process that restores the terminal if this one ends before it calls
// dismiss. No deferred call runs after a fault in libtorch, another goroutine's panic or a SIGKILL.
func Guard() (dismiss func(), err error) {
	reports, crashes, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = reports.Close(), crashes.Close() }()
	guard := exec.Command("/bin/sh", "-c", guardScript, "ddro-guard", restoreScreen)
	guard.Stdin, guard.Stdout, guard.Stderr = reports, os.Stdout, os.Stdout
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := debug.SetCrashOutput(crashes, debug.CrashOptions{}); err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, fmt.Errorf("starting the terminal's guard: %w", err)
	}
	return func() { _, _ = guard.Process.Kill(), guard.Wait() }, nil
}
