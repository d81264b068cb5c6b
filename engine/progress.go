package engine

// Progress is news of work that takes a while. Total is 0 where it is not known.
type Progress struct {
	Task        string
	Done, Total int
}

// A reporter may be nil.
type reporter func(Progress)

// of gives the function that one task's count goes to.
func (report reporter) of(task string, total int) func(done int) {
	return func(done int) {
		if report != nil {
			report(Progress{task, done, total})
		}
	}
}

// download reports a hub file's bytes as megabytes.
func (report reporter) download(file string, done, total int64) {
	report.of("fetching "+file+" (MB)", int(total>>20))(int(done >> 20))
}
