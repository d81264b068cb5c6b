package app

import (
	"context"

	"ddro/views/data"
)

var dataJobs = []job{on(surveyDocids), on(listExamples)}

func surveyDocids(ctx context.Context, t task, in data.Docids) (*data.Shape, error) {
	index, err := t.Index(ctx, in.System)
	if err != nil {
		return nil, err
	}
	return data.Survey(index), nil
}

func listExamples(ctx context.Context, t task, in data.Examples) ([]data.Example, error) {
	found, err := t.Examples(ctx, in.Doc)
	examples := make([]data.Example, len(found))
	for i, example := range found {
		examples[i] = data.Example(example)
	}
	return examples, err
}
