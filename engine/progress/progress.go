// Package progress carries news of work that takes a while.
package progress

// An Update says how far a task has come. Total is 0 where it is not known.
type Update struct {
	Task        string
	Done, Total int
}

// A Reporter is told of updates. It may be nil.
type Reporter func(Update)

// Task gives the function that one task's count goes to.
func (report Reporter) Task(task string, total int) func(done int) {
	return func(done int) {
		if report != nil {
			report(Update{task, done, total})
		}
	}
}

// Begin reports a task that has nothing to count.
func (report Reporter) Begin(task string) { report.Task(task, 0)(0) }

// Download reports a hub file's bytes as megabytes.
func (report Reporter) Download(file string, done, total int64) {
	report.Task("fetching "+file+" (MB)", int(total>>20))(int(done >> 20))
}
