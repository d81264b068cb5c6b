package run

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func stepped(step int, loss float64) Event {
	return Event{Kind: Stepped, Step: step, Values: map[string]float64{Loss: loss}}
}

func checked(step int, mrr float64) Event {
	return Event{Kind: Checked, Step: step, Values: map[string]float64{DevMRR: mrr}}
}

// line is an event as it is logged by an attempt, so many seconds into 1970.
func line(attempt, seconds int, e Event) string {
	e.Attempt, e.Time = attempt, time.Unix(int64(seconds), 0)
	return string(must(json.Marshal(e))) + "\n"
}

func appendToLog(r *Run, lines ...string) {
	file := must(os.OpenFile(r.path(eventsFile), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))
	must(file.WriteString(strings.Join(lines, "")))
	must(0, file.Close())
}

func TestAnEventSurvivesJSON(t *testing.T) {
	sent := Event{
		Kind: Stepped, Attempt: 2, Step: 3, Time: time.Unix(4, 5).UTC(), Stage: "s", Done: 6, Total: 7, Text: "a\nb", Plan: []Stage{{"p", 8}},
		Values: map[string]float64{"a": math.NaN(), "b": math.Inf(1), "c": math.Inf(-1), "d": 1e-300, "e": 1e21},
	}
	var got Event
	do(t, json.Unmarshal(must(json.Marshal(sent)), &got))
	if fmt.Sprint(got) != fmt.Sprint(sent) {
		t.Errorf("got %v, want %v", got, sent)
	}
}

func TestAResumeSupersedesAndKeepsTheClock(t *testing.T) {
	r := newRun(t)
	general := Event{Kind: Noted, Text: "general"}
	appendToLog(r, line(1, 0, Event{Kind: Started, Text: "cuda"}), line(1, 0, general), line(1, 0, checked(0, math.NaN())),
		line(1, 1, stepped(1, 9)), line(1, 2, checked(1, 0.5)), line(1, 3, stepped(2, 8)), line(1, 4, checked(2, 0.9)),
		line(1, 5, Event{Kind: Noted, Step: 2, Text: "late"}),
		line(2, 1000, Event{Kind: Started, Step: 1, Text: "cpu"}), line(2, 1000, general), line(2, 1000, Event{Kind: Planned, Total: 14}),
		line(2, 1050, Event{Kind: Preparing, Stage: "tokens"}),
		line(2, 1100, stepped(2, 7)), line(2, 1101, stepped(3, 6)), line(2, 1107, checked(3, 0.5)), line(2, 1108, stepped(4, 5)))
	do(t, writeJSON(r.path(heartbeatFile), heartbeat{format, 2, 1, "elsewhere", time.Now()}))
	h := must(r.History())
	best, _ := h.Best()
	last, _ := h.Last(Loss)
	got := fmt.Sprintln(h.State, h.Device, h.Series[Loss], h.Notes, best, last, h.Elapsed, h.StepsPerSecond, h.Left(), h.Preparing)
	if want := "running cpu [{1 9} {2 7} {3 6} {4 5}] [{0 general}] {1 0.5} {4 5} 1m53s 0.25 40s { 0 0}\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestFollowingInAnyPiecesGivesTheSurvivingPoints(t *testing.T) {
	r := newRun(t)
	rapid.Check(t, func(t *rapid.T) {
		must(0, removeIfPresent(r.path(eventsFile)))
		log, step, losses := "", 0, map[int]float64{}
		for attempt := range rapid.IntRange(1, 4).Draw(t, "attempts") {
			step = rapid.IntRange(0, step).Draw(t, "resumed")
			maps.DeleteFunc(losses, func(at int, _ float64) bool { return at > step })
			log += line(attempt+1, 0, Event{Kind: Started, Step: step})
			for range rapid.IntRange(0, 6).Draw(t, "steps") {
				step++
				losses[step] = float64(len(log))
				log += line(attempt+1, 0, stepped(step, losses[step]))
			}
		}
		follower, seen := r.Follow(), map[*History]string{}
		var h *History
		for log != "" {
			n := min(len(log), rapid.IntRange(20, 400).Draw(t, "bytes"))
			appendToLog(r, log[:n])
			log = log[n:]
			h, _, _ = follower.Poll()
			seen[h] = fmt.Sprint(h.Series)
		}
		var want []Point
		for _, at := range slices.Sorted(maps.Keys(losses)) {
			want = append(want, Point{at, losses[at]})
		}
		if !slices.Equal(h.Series[Loss], want) || len(h.Notes) > 0 {
			t.Fatalf("got %v and notes %v, want %v", h.Series[Loss], h.Notes, want)
		}
		for snapshot, was := range seen {
			if now := fmt.Sprint(snapshot.Series); now != was {
				t.Fatalf("a snapshot changed from %s to %s", was, now)
			}
		}
		if again, changed, _ := follower.Poll(); changed || again != h {
			t.Fatal("an idle poll reported a change")
		}
	})
}

func TestDamageCostsOnlyItsLine(t *testing.T) {
	r := newRun(t)
	appendToLog(r, line(1, 0, stepped(1, 1)), "\x00\x00{\n", strings.Repeat("x", 3<<20)+"\n", line(1, 0, stepped(2, 1)), `{"format":1,"ki`)
	a := must(r.Begin())
	do(t, a.Log(stepped(3, 1)), a.Close())
	h := must(r.History())
	if len(h.Series[Loss]) != 3 || len(h.Notes) != 2 || !strings.Contains(h.Notes[1].Text, "line 3 of events.jsonl") {
		t.Errorf("got %v and %v", h.Series, h.Notes)
	}
}

func TestANewerLogIsRefusedAndLeftAlone(t *testing.T) {
	r := newRun(t)
	log := line(1, 0, stepped(1, 1)) + `{"format":2,"step":"two"}` + "\n"
	appendToLog(r, log)
	h, err := r.History()
	wantError(t, err, "events.jsonl:2 has format 2")
	_, err = r.Begin()
	wantError(t, err, "has format 2")
	if h.Step != 1 || string(must(os.ReadFile(r.path(eventsFile)))) != log {
		t.Errorf("step %d, or the log has changed", h.Step)
	}
}

func TestAFollowerNoticesAReplacedLog(t *testing.T) {
	r := newRun(t)
	follower := r.Follow()
	for i := range 2 {
		do(t, os.WriteFile(r.path(eventsFile), []byte(line(1, i, stepped(i, 1))), 0o600))
		if h, changed, _ := follower.Poll(); !changed || !slices.Equal(h.Series[Loss], []Point{{i, 1}}) {
			t.Errorf("got %v", h.Series)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(string(must(os.ReadFile("testdata/format1/ddro-0a1b2c3d/events.jsonl"))))
	f.Add(line(1, 0, Event{Kind: Noted, Step: 4}) + line(2, 0, Event{Kind: Started}) + line(2, 0, stepped(3, 1)) + line(2, 0, stepped(2, 1)))
	r := newRun(f)
	f.Fuzz(func(t *testing.T, log string) {
		do(t, os.WriteFile(r.path(eventsFile), []byte(log), 0o600))
		h, _ := r.History()
		for name, points := range h.Series {
			for i := 1; i < len(points); i++ {
				if points[i].Step <= points[i-1].Step {
					t.Fatalf("%s is out of order: %v", name, points)
				}
			}
		}
	})
}

func BenchmarkPoll(b *testing.B) {
	r := newRun(b)
	a := must(r.Begin())
	defer func() { do(b, a.Close()) }()
	values := map[string]float64{Loss: math.Pi, LearningRate: 1e-4 / 3, GradientNorm: math.E, Speed: 1234.5, Memory: 512}
	for step := range 100_000 {
		do(b, a.Log(Event{Kind: Stepped, Step: step, Stage: "sft", Values: values}))
	}
	follower := r.Follow()
	_, _, err := follower.Poll()
	do(b, err)
	b.Run("100,000 steps", func(b *testing.B) {
		for b.Loop() {
			must(r.History())
		}
	})
	b.Run("idle", func(b *testing.B) {
		for b.Loop() {
			if _, changed, err := follower.Poll(); changed || err != nil {
				b.Fatal(changed, err)
			}
		}
	})
}
