package run

import (
	"bytes"
	"encoding/json"
	"os"
)

// tailBytes holds the last event of nearly any log.
const tailBytes = 4096

// State says where the run stands, as its History would, from the end of its log alone. A run whose log
// cannot be read has the state of what could be.
func (r *Run) State() State {
	f := r.Follow()
	if last, end, ok := r.lastEvent(); ok {
		f.log.offset = end
		f.replay.State, f.replay.attempt = Running, last.Attempt
		f.replay.apply(last)
	}
	h, _, _ := f.Poll()
	return h.State
}

// lastEvent returns the log's last whole line, if that is short and sound, and the offset of its end.
func (r *Run) lastEvent() (e Event, end int64, ok bool) {
	file, err := os.Open(r.path(eventsFile))
	if err != nil {
		return e, 0, false
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return e, 0, false
	}
	start := max(0, info.Size()-tailBytes)
	tail := make([]byte, info.Size()-start)
	if _, err := file.ReadAt(tail, start); err != nil {
		return e, 0, false
	}
	tail = tail[:bytes.LastIndexByte(tail, '\n')+1]
	line := bytes.TrimSuffix(tail, []byte("\n"))
	line = line[bytes.LastIndexByte(line, '\n')+1:]
	var last record
	if json.Unmarshal(line, &last) != nil || last.Format != format || last.Kind == "" {
		return e, 0, false
	}
	return last.event(), start + int64(len(tail)), true
}
