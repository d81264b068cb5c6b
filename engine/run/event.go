package run

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
)

// EventKind says what happened, and so which of an Event's fields are set.
type EventKind string

// The kinds of event.
const (
	// Started gives the Step resumed from, which supersedes all that earlier attempts logged
	// after it, and the device as Text, such as "cpu bf16".
	Started   EventKind = "started"
	Planned   EventKind = "planned"   // Total steps, and their Plan
	Preparing EventKind = "preparing" // work before step 1: Stage, Done, Total
	Stepped   EventKind = "stepped"   // Stage, and training Values
	Checked   EventKind = "checked"   // dev Values
	Noted     EventKind = "noted"     // Text is a warning in plain words
	Finished  EventKind = "finished"
	Stopped   EventKind = "stopped"
	Failed    EventKind = "failed" // Text says why

	cancelled EventKind = "cancelled"
	requeued  EventKind = "requeued"
	lost      EventKind = "lost"
)

// The names in an Event's Values and a History's Series.
const (
	Loss            = "loss"
	LearningRate    = "lr"
	GradientNorm    = "grad_norm"
	Speed           = "examples_per_s"
	Memory          = "rss_mb"
	GPUMemory       = "gpu_mb"
	RelevantLogProb = "logp_relevant"
	NegativeLogProb = "logp_negative"
	RelevantReward  = "reward_relevant"
	NegativeReward  = "reward_negative"
	Margin          = "margin"
	RewardAccuracy  = "reward_accuracy"
	RankingAccuracy = "ranking_accuracy"
	DevMRR          = "dev/MRR@10"
	DevR1           = "dev/R@1"
	DevR10          = "dev/R@10"
	DevNDCG         = "dev/nDCG@10"
	DevLoss         = "dev/loss"
	DevKL           = "dev/KL"
)

// Stage is a stretch of training.
type Stage struct {
	Name  string `json:"name"`
	Steps int    `json:"steps"`
}

// Event is one line of a run's log.
type Event struct {
	Kind    EventKind          `json:"kind"`
	Attempt int                `json:"attempt"`
	Step    int                `json:"step"`
	Time    time.Time          `json:"time"`
	Stage   string             `json:"stage,omitempty"`
	Done    int                `json:"done,omitempty"`
	Total   int                `json:"total,omitempty"`
	Values  map[string]float64 `json:"values,omitempty"`
	Best    bool               `json:"best,omitempty"` // of a dev check: its checkpoint is now the best
	Text    string             `json:"text,omitempty"`
	Plan    []Stage            `json:"plan,omitempty"`
}

// plainEvent is an Event without its JSON methods.
type plainEvent Event

// record is an Event as it is stored.
type record struct {
	Format int `json:"format"`
	plainEvent
	Values map[string]number `json:"values,omitempty"`
}

// MarshalJSON writes the event's line of the log, with NaN and the infinities as strings.
func (e Event) MarshalJSON() ([]byte, error) {
	r := record{Format: format, plainEvent: plainEvent(e), Values: make(map[string]number, len(e.Values))}
	for name, value := range e.Values {
		r.Values[name] = number(value)
	}
	return json.Marshal(r)
}

// UnmarshalJSON reads a line of the log.
func (e *Event) UnmarshalJSON(data []byte) error {
	var r record
	err := json.Unmarshal(data, &r)
	*e = r.event()
	return err
}

func (r record) event() Event {
	e := Event(r.plainEvent)
	if len(r.Values) > 0 {
		e.Values = make(map[string]float64, len(r.Values))
		for name, value := range r.Values {
			e.Values[name] = float64(value)
		}
	}
	return e
}

type number float64

func (n number) MarshalJSON() ([]byte, error) {
	text := strconv.FormatFloat(float64(n), 'g', -1, 64)
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		text = `"` + text + `"`
	}
	return []byte(text), nil
}

func (n *number) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	*n = number(value)
	return err
}
