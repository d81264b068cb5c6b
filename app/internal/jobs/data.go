package jobs

import (
	"context"

	"ddro/engine/diagnosis"
	"ddro/engine/progress"
	"ddro/engine/search"
	"ddro/views/data"
)

// Indexer is the part of a workspace that the Data pane needs.
type Indexer interface {
	Index(ctx context.Context, system string) (*search.Index, error)
	Examples(ctx context.Context, doc int) ([]diagnosis.Example, error)
}

type dataJobs struct{ Indexer }

// Data returns the Data pane's jobs.
func Data(workspace Indexer) []Job {
	j := dataJobs{workspace}
	return []Job{For(j.surveyDocids), For(j.listExamples)}
}

func (j dataJobs) surveyDocids(ctx context.Context, in data.Docids, _ progress.Reporter) (*data.Shape, error) {
	index, err := j.Index(ctx, in.System)
	if err != nil {
		return nil, err
	}
	return data.Survey(index), nil
}

func (j dataJobs) listExamples(ctx context.Context, in data.Examples, _ progress.Reporter) ([]data.Example, error) {
	found, err := j.Examples(ctx, in.Doc)
	examples := make([]data.Example, len(found))
	for i, example := range found {
		examples[i] = data.Example(example)
	}
	return examples, err
}
