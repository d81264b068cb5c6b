package run

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
)

// Follower keeps up with a run that may still be training. It holds no file open between polls.
type Follower struct {
	run *Run

	mutex  sync.Mutex
	log    position
	replay replay
	last   *History
}

// position is how far the log has been read: always to the end of a line.
type position struct {
	offset int64
	lines  int
	head   []byte // the first line, which tells this log from one that has replaced it
}

// Follow returns a follower that has read nothing yet.
func (r *Run) Follow() *Follower { return &Follower{run: r} }

// History reads the whole log once.
func (r *Run) History() (*History, error) {
	h, _, err := r.Follow().Poll()
	return h, err
}

// Poll reads what has been logged since the last call. When nothing has changed it returns the
// same History again. Beside an error, the History holds what could be read; it is never nil.
func (f *Follower) Poll() (h *History, changed bool, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()

	// The pulse comes before the log, so that a trainer that ends in between is seen to have ended.
	// One that starts in between would look dead, and so gets a second look.
	var state State
	var beat pulse
	for range 2 {
		beat = f.run.pulse()
		var grew bool
		grew, err = f.read()
		changed = changed || grew
		state = f.state(beat)
		if state != Died || !grew || err != nil {
			break
		}
	}
	job, unreadable := f.run.Job()
	err = cmp.Or(err, unreadable)
	switch {
	case state == Done:
		job = Job{}
	case job.ID != "" && (state == Halted || state == Died):
		state = Queued // pre-empted, or its node failed: Slurm will start it again
	}
	if !changed && f.last != nil && f.last.State == state && f.last.Job == job {
		return f.last, false, err
	}

	h = f.replay.snapshot()
	h.Run, h.State, h.Job = f.run, state, job
	switch state {
	case Running:
		h.Failure = ""
	case Died:
		h.Preparing = History{}.Preparing
		h.Failure = fmt.Sprintf("%s went silent at step %d", beat.trainer(), h.Step)
	}
	f.last = h
	return h, true, err
}

func (f *Follower) state(beat pulse) State {
	logged := f.replay.State
	switch {
	case logged == Done || !f.run.Kind.TrainedHere():
		return Done
	case logged != Running && beat.Attempt <= f.replay.attempt:
		return logged
	case beat.alive:
		return Running
	default:
		return Died
	}
}

// read replays the log's new whole lines, and reports whether anything changed.
func (f *Follower) read() (changed bool, err error) {
	// Opening the file anew makes NFS fetch its true size.
	file, err := os.Open(f.run.path(eventsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return f.rewind(), nil
	} else if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	head := make([]byte, len(f.log.head))
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	if info.Size() < f.log.offset || !bytes.Equal(head, f.log.head) {
		changed = f.rewind()
	}
	unread := info.Size() - f.log.offset
	if unread == 0 {
		return changed, nil
	}

	reader := bufio.NewReaderSize(io.NewSectionReader(file, f.log.offset, unread), int(min(unread+1, maxRecordBytes)))
	for {
		line, length, err := nextLine(reader)
		if errors.Is(err, io.EOF) {
			return changed, nil
		} else if err != nil {
			return changed, err
		}
		if err := f.take(line); err != nil {
			return changed, err
		}
		if f.log.lines == 0 {
			f.log.head = bytes.Clone(line)
		}
		f.log.offset, f.log.lines, changed = f.log.offset+length, f.log.lines+1, true
	}
}

func (f *Follower) rewind() (changed bool) {
	changed = f.log.offset > 0
	f.log, f.replay = position{}, replay{}
	return changed
}

// take replays one line. Damage costs only that line, and leaves a note.
func (f *Follower) take(line []byte) error {
	var r record
	err := json.Unmarshal(line, &r)
	switch {
	case r.Format > format:
		return checkFormat(fmt.Sprintf("%s:%d", f.run.path(eventsFile), f.log.lines+1), r.Format, format)
	case err == nil && r.Format > 0 && r.Kind != "":
		f.replay.apply(r.event())
	case len(f.replay.Notes) < maxDamageNotes:
		f.replay.note(Note{Text: fmt.Sprintf("line %d of %s is damaged, and was skipped", f.log.lines+1, eventsFile)})
	}
	return nil
}

const maxDamageNotes = 20

// nextLine returns a whole line and its length. A line that is longer than the buffer comes back nil.
func nextLine(reader *bufio.Reader) (line []byte, length int64, err error) {
	line, err = reader.ReadSlice('\n')
	length = int64(len(line))
	for errors.Is(err, bufio.ErrBufferFull) {
		var rest []byte
		rest, err = reader.ReadSlice('\n')
		line, length = nil, length+int64(len(rest))
	}
	return line, length, err
}
