package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/run"
)

// numbered makes examples of many lengths, each known by its first token.
func numbered(first, n int) []Source {
	return []Source{{Len: n, Limit: 64, Example: func(i int, random *rand.Rand) Example {
		return Example{Input: count(first+i, 1+random.IntN(40))}
	}}}
}

func oneDocid() *docid.Table {
	table, err := docid.NewTable([]string{"d"}, [][]int32{{5, 1}})
	if err != nil {
		panic(err)
	}
	return table
}

// examples gives what a step trains on.
func (s *Supervised) examples(step int) []Example {
	s.Batch(step)
	for _, stage := range s.stages {
		for _, r := range stage.rounds {
			if r == s.round {
				return s.batches[step%windowBatches]
			}
			step -= r.steps
		}
	}
	return nil
}

func TestEveryExampleIsSeenOnceAnEpoch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes, epochs := rapid.SliceOfN(rapid.IntRange(0, 90), 3, 3).Draw(t, "sizes"), rapid.SliceOfN(rapid.IntRange(0, 4), 3, 3).Draw(t, "epochs")
		settings := config.SFT{
			Order: rapid.SampledFrom([]string{"staged", "mixed"}).Draw(t, "order"), Batch: rapid.IntRange(1, 20).Draw(t, "batch"),
			IndexingEpochs: epochs[0], PseudoEpochs: epochs[1], QueryEpochs: epochs[2], LearningRate: 1,
		}
		sources := Sources{numbered(100, sizes[0]), numbered(200, sizes[1]), numbered(300, sizes[2])}
		s := NewSFT(sources, oneDocid(), settings, 1)
		var seen, stages []int32
		var history [][]Example
		for step := range Steps(s) {
			batch := s.examples(step)
			history = append(history, batch)
			if len(batch) == 0 || len(batch) > settings.Batch {
				t.Fatalf("step %d has %d examples", step, len(batch))
			}
			for _, example := range batch {
				seen, stages = append(seen, example.Input[0]), append(stages, example.Input[0]/100)
			}
		}
		if settings.Order == "staged" && !slices.IsSorted(stages) {
			t.Fatalf("the stages came as %v", stages)
		}
		var want []int32
		for i := range sizes {
			want = append(want, slices.Repeat(count(100*(i+1), sizes[i]), epochs[i])...)
		}
		slices.Sort(seen)
		if !slices.Equal(seen, slices.Sorted(slices.Values(want))) {
			t.Fatalf("saw %v", seen)
		}
		if len(history) > 0 {
			step := rapid.IntRange(0, len(history)-1).Draw(t, "step")
			if resumed := NewSFT(sources, oneDocid(), settings, 1).examples(step); !reflect.DeepEqual(resumed, history[step]) {
				t.Fatalf("step %d is %v after a resume, and was %v", step, resumed, history[step])
			}
		}
	})
}

func TestBatchesHoldLikeLengths(t *testing.T) {
	s := NewSFT(Sources{Queries: numbered(100, 2048)}, oneDocid(), config.SFT{QueryEpochs: 1, Batch: 32}, 1)
	var longest []int
	tokens, padded := 0, 0
	for step := range Steps(s) {
		batch, most := s.examples(step), 0
		for _, example := range batch {
			tokens, most = tokens+len(example.Input), max(most, len(example.Input))
		}
		padded, longest = padded+most*len(batch), append(longest, most)
	}
	if 10*padded > 11*tokens || slices.IsSorted(longest[:windowBatches]) {
		t.Errorf("%d tokens pad to %d, in batches of the lengths %v", tokens, padded, longest)
	}
}

func rates(task Task) (text string) {
	for step := range Steps(task) {
		text += fmt.Sprint(math.Round(100*task.Batch(step).Rate), " ")
	}
	return text
}

func TestPlansAndSchedules(t *testing.T) {
	sources, table := Sources{numbered(100, 8), numbered(200, 0), numbered(300, 3)}, oneDocid()
	settings := config.SFT{Order: "staged", IndexingEpochs: 2, PseudoEpochs: 1, QueryEpochs: 2, Batch: 4, LearningRate: 1}
	mixed := settings
	mixed.Order, mixed.Warmup = "mixed", 1
	lists := slices.Repeat([]List{{Docs: []int32{0, 0, 0}, Grades: []int{1, 0, 0}}}, 4)
	for _, c := range []struct {
		task  Task
		plan  []run.Stage
		rates string // per cent
	}{
		{NewSFT(sources, table, settings, 1), []run.Stage{{Name: "indexing", Steps: 4}, {Name: "real queries", Steps: 2}}, "100 75 50 25 100 50 "},
		{NewSFT(sources, table, mixed, 1), []run.Stage{{Name: "mixed", Steps: 6}}, "50 100 80 60 40 20 "},
		{NewControl(sources, nil, table, mixed, 1, 5), []run.Stage{{Name: "control", Steps: 5}}, "100 80 60 40 20 "},
		{NewControl(Sources{}, nil, table, mixed, 1, 5), nil, ""},
		{NewPreference(lists, table, config.DDRO{Objective: "pairwise", Batch: 4, Epochs: 2, LearningRate: 1}, 1), []run.Stage{{Name: "preferences", Steps: 4}}, "100 85 50 15 "},
		{NewPreference(lists, table, config.DDRO{Objective: "pairwise", Batch: 4, Epochs: 2, Steps: 3, LearningRate: 1}, 1), []run.Stage{{Name: "preferences", Steps: 3}}, "100 75 25 "},
		{NewPreference(nil, table, config.DDRO{Objective: "pairwise", Batch: 4, Epochs: 2, Steps: 3}, 1), []run.Stage{{Name: "preferences"}}, ""},
	} {
		if !slices.Equal(c.task.Plan(), c.plan) || rates(c.task) != c.rates {
			t.Errorf("got %v at the rates %s, want %v at %s", c.task.Plan(), rates(c.task), c.plan, c.rates)
		}
	}
}

func TestControlContinuesTheLastStageWithTheExtraQueries(t *testing.T) {
	sources := Sources{numbered(100, 8), numbered(200, 8), numbered(300, 3)}
	s := NewControl(sources, numbered(400, 1), oneDocid(), config.SFT{Order: "staged", IndexingEpochs: 1, PseudoEpochs: 1, QueryEpochs: 1, Batch: 2}, 1, 4)
	var seen []int32
	for step := range Steps(s) {
		for _, example := range s.examples(step) {
			seen = append(seen, example.Input[0])
		}
	}
	slices.Sort(seen)
	if !slices.Equal(seen, []int32{300, 300, 301, 301, 302, 302, 400, 400}) {
		t.Errorf("the control saw %v", seen)
	}
}
