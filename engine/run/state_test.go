package run

import (
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestStateIsThatOfTheWholeLog(t *testing.T) {
	r := newRun(t)
	rapid.Check(t, func(t *rapid.T) {
		var log strings.Builder
		attempts := rapid.IntRange(0, 3).Draw(t, "attempts")
		for attempt := 1; attempt <= attempts; attempt++ {
			log.WriteString(line(attempt, 0, Event{Kind: Started}))
			log.WriteString(strings.Repeat(line(attempt, 1, stepped(1, 9)), rapid.IntRange(0, 60).Draw(t, "steps")))
			for _, kinds := range [][]EventKind{{"", Finished, Stopped, Failed}, {"", cancelled, requeued, lost}} {
				if kind := rapid.SampledFrom(kinds).Draw(t, "end"); kind != "" {
					text := strings.Repeat("x", rapid.SampledFrom([]int{0, 2 * tailBytes}).Draw(t, "text"))
					log.WriteString(line(attempt, 2, Event{Kind: kind, Text: text}))
				}
			}
		}
		log.WriteString(rapid.SampledFrom([]string{"", `{"format":1,"ki`, "damaged\n"}).Draw(t, "rest"))
		must(0, os.WriteFile(r.path(eventsFile), []byte(log.String()), 0o600))
		must(0, removeIfPresent(r.path(heartbeatFile)))
		if rapid.Bool().Draw(t, "beating") {
			beat := heartbeat{format, attempts + rapid.IntRange(0, 1).Draw(t, "later"), 1, "elsewhere", time.Now()}
			must(0, writeJSON(r.path(heartbeatFile), beat))
		}
		if got, want := r.State(), must(r.History()).State; got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
