package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	beatInterval = 5 * time.Second
	// staleAfter leaves room for a slow shared disk, and for hosts whose clocks differ a little.
	staleAfter = 90 * time.Second
	// lockPatience outlasts a reader's probe of the lock.
	lockPatience = 300 * time.Millisecond
)

// ErrBusy means that another process is training the run.
var ErrBusy = errors.New("already being trained")

var thisHost = sync.OnceValue(func() string {
	name, _ := os.Hostname()
	return name
})

// heartbeat is the file by which a trainer shows that it lives.
type heartbeat struct {
	Format  int       `json:"format"`
	Attempt int       `json:"attempt"`
	PID     int       `json:"pid"`
	Host    string    `json:"host"`
	Time    time.Time `json:"time"`
}

func (h heartbeat) trainer() string {
	if h.PID == 0 {
		return "the trainer"
	}
	return fmt.Sprintf("the trainer (process %d on %s)", h.PID, h.Host)
}

func (r *Run) beat(attempt int) error {
	return writeJSON(r.path(heartbeatFile), heartbeat{format, attempt, os.Getpid(), thisHost(), time.Now().UTC()})
}

// pulse is a reader's view of the heartbeat; it is zero where there is none.
type pulse struct {
	heartbeat
	alive bool
}

func (r *Run) pulse() pulse {
	var p pulse
	data, err := readSmall(r.path(heartbeatFile))
	if err != nil || json.Unmarshal(data, &p.heartbeat) != nil {
		return pulse{}
	}
	p.alive = time.Since(p.Time) < staleAfter && (p.Host != thisHost() || !r.unlocked())
	return p
}

// unlocked reports that no process holds the run's lock. Unlike a look at the process id, this is
// not fooled by a zombie or by an id that has been reused.
func (r *Run) unlocked() bool {
	probe := flock.New(r.path(lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	_ = probe.Close()
	return free || errors.Is(err, os.ErrNotExist)
}

// lock takes the right to write to the run. The system releases it if the process dies.
func (r *Run) lock() (*flock.Flock, error) {
	lock := flock.New(r.path(lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	deadline := time.Now().Add(lockPatience)
	for {
		switch taken, err := lock.TryLock(); {
		case taken:
			return lock, nil
		case err != nil:
			return nil, fmt.Errorf("locking run %s: %w", r.ID, err)
		case time.Now().After(deadline):
			holder := "another process"
			if p := r.pulse(); p.PID != 0 {
				holder = fmt.Sprintf("process %d on %s", p.PID, p.Host)
			}
			return nil, fmt.Errorf("run %s is %w by %s: wait for it, or stop it", r.ID, ErrBusy, holder)
		}
		time.Sleep(10 * time.Millisecond)
	}
}
