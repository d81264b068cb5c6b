package train

import (
	"slices"

	"ddro/docid"
	"ddro/engine/config"
	"ddro/engine/policy"
	"ddro/engine/run"
	"ddro/engine/tensor"
)

// Examples are sorted by length this many batches at a time, and the batches then shuffled.
const windowBatches = 32

// Sources are the material of SFT's three stages.
type Sources struct{ Indexing, Pseudo, Queries []Source }

// Supervised is the sequence-to-sequence task: raise the log-probability of each example's docid.
type Supervised struct {
	table    *docid.Table
	settings config.SFT
	seed     int
	stages   []stage

	// The round and the window in use.
	round   *round
	order   []int32
	window  int
	batches [][]Example
}

// A stage has one learning-rate schedule.
type stage struct {
	name   string
	rounds []*round
	steps  int
}

// A round is one shuffled pass over some sources.
type round struct {
	number   int
	sources  []Source
	examples int
	steps    int
}

// A course is sources, and the number of passes over them.
type course struct {
	name    string
	sources []Source
	epochs  int
}

func (s Sources) courses(settings config.SFT) []course {
	return slices.DeleteFunc([]course{
		{"indexing", s.Indexing, settings.IndexingEpochs},
		{"pseudo-queries", s.Pseudo, settings.PseudoEpochs},
		{"real queries", s.Queries, settings.QueryEpochs},
	}, func(c course) bool {
		return c.epochs == 0 || !slices.ContainsFunc(c.sources, func(s Source) bool { return s.Len > 0 })
	})
}

// NewSFT plans the three stages, in turn or mixed.
func NewSFT(sources Sources, table *docid.Table, settings config.SFT, seed int) *Supervised {
	s := &Supervised{table: table, settings: settings, seed: seed}
	courses := sources.courses(settings)
	if settings.Order == "mixed" && len(courses) > 0 {
		s.addStage("mixed", courses)
		return s
	}
	for _, c := range courses {
		s.addStage(c.name, []course{c})
	}
	return s
}

// NewControl continues SFT's last stage for some steps, with fresh randomness and a new schedule.
// `extra` is what the preference stage was given beyond SFT's material.
func NewControl(sources Sources, extra []Source, table *docid.Table, settings config.SFT, seed, steps int) *Supervised {
	settings.Warmup = 0
	s := &Supervised{table: table, settings: settings, seed: seed}
	courses := sources.courses(settings)
	if settings.Order != "mixed" && len(courses) > 0 {
		courses = courses[len(courses)-1:]
	}
	mix := slices.Clone(extra)
	for _, c := range courses {
		mix = append(mix, c.sources...)
	}
	control := stage{name: "control", steps: steps}
	for planned := 0; planned < steps; {
		r := s.newRound(len(control.rounds), mix)
		if r.steps == 0 {
			return s
		}
		control.rounds, planned = append(control.rounds, r), planned+r.steps
	}
	s.stages = []stage{control}
	return s
}

// addStage spreads each course's epochs evenly over the rounds, the last round having them all.
func (s *Supervised) addStage(name string, courses []course) {
	rounds := 0
	for _, c := range courses {
		rounds = max(rounds, c.epochs)
	}
	added := stage{name: name}
	for number := range rounds {
		var sources []Source
		for _, c := range courses {
			if (number+1)*c.epochs/rounds > number*c.epochs/rounds {
				sources = append(sources, c.sources...)
			}
		}
		r := s.newRound(number, sources)
		added.rounds, added.steps = append(added.rounds, r), added.steps+r.steps
	}
	if budget := s.settings.Steps; budget > 0 {
		added.steps = min(added.steps, budget)
	}
	s.stages = append(s.stages, added)
}

func (s *Supervised) newRound(number int, sources []Source) *round {
	r := &round{number: number, sources: sources}
	for _, source := range sources {
		r.examples += source.Len
	}
	r.steps = ceilDiv(r.examples, s.settings.Batch)
	return r
}

// Plan lists the stages.
func (s *Supervised) Plan() []run.Stage {
	plan := make([]run.Stage, len(s.stages))
	for i, stage := range s.stages {
		plan[i] = run.Stage{Name: stage.name, Steps: stage.steps}
	}
	return plan
}

// Batch is quickest when asked for steps in order.
func (s *Supervised) Batch(step int) Batch {
	stages := s.stages
	for ; step >= stages[0].steps; stages = stages[1:] {
		step -= stages[0].steps
	}
	stage := stages[0]
	rate := s.settings.LearningRate * schedule(step, stage.steps, s.settings.Warmup, linear)
	rounds := stage.rounds
	for ; step >= rounds[0].steps; rounds = rounds[1:] {
		step -= rounds[0].steps
	}
	s.load(stage.name, rounds[0], step/windowBatches)
	batch := Likelihood(s.batches[step%windowBatches], s.table)
	batch.Stage, batch.Rate = stage.name, rate
	return batch
}

// load makes one window's batches, each of examples of like length.
func (s *Supervised) load(stage string, r *round, window int) {
	if s.round == r && s.window == window {
		return
	}
	if s.round != r {
		s.order = make([]int32, r.examples)
		for i := range s.order {
			s.order[i] = int32(i)
		}
		Random(s.seed, stage, r.number).Shuffle(r.examples, func(i, j int) { s.order[i], s.order[j] = s.order[j], s.order[i] })
	}
	s.round, s.window = r, window

	random := Random(s.seed, stage, r.number, window)
	first, end := window*windowBatches, min((window+1)*windowBatches, r.steps)
	start := func(step int) int { return step * r.examples / r.steps } // so that no batch is a runt
	var examples []Example
	for _, number := range s.order[start(first):start(end)] {
		i, sources := int(number), r.sources
		for ; i >= sources[0].Len; sources = sources[1:] {
			i -= sources[0].Len
		}
		example := sources[0].Example(i, random)
		example.Input = TruncateWithEOS(Mask(example.Input, s.settings.Masking, random), sources[0].Limit)
		examples = append(examples, example)
	}
	slices.SortStableFunc(examples, func(a, b Example) int { return len(a.Input) - len(b.Input) })
	s.batches = nil
	for step := first; step < end; step++ {
		s.batches = append(s.batches, examples[start(step)-start(first):start(step+1)-start(first)])
	}
	random.Shuffle(len(s.batches), func(i, j int) { s.batches[i], s.batches[j] = s.batches[j], s.batches[i] })
}

// Likelihood is SFT's loss on closed inputs: the negative log-probability of the docids, per token.
func Likelihood(examples []Example, table *docid.Table) Batch {
	inputs, docs, tokens := make([][]int32, len(examples)), make([][]int32, len(examples)), 0
	for i, example := range examples {
		inputs[i], docs[i] = example.Input, []int32{example.Doc}
		tokens += len(table.Docid(int(example.Doc)))
	}
	return Batch{Material: Material{Examples: examples}, Queries: len(examples), Examples: len(examples), Loss: func(p policy.Policy, from, to int) (*tensor.Tensor, *tensor.Tensor) {
		logProbs := p.LogProbs(inputs[from:to], docs[from:to])
		return logProbs.Total().Scale(-1 / float64(tokens)), logProbs
	}}
}
