package trainset

import (
	"context"
	"fmt"
	"math"
	"slices"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/models"
	"ddro/engine/internal/pairs"
	"ddro/engine/internal/retriever"
	"ddro/engine/policy"
	"ddro/engine/train"
	"ddro/engine/train/objective"
)

// TeacherQueries lists the fresh pseudo-queries that a teacher grades. They do not depend on the seed,
// so one TREC run over them serves as ddro.teacher for every trial.
func TeacherQueries(collection *corpus.Corpus, c config.DDRO) []corpus.Query {
	return pairs.TeacherQueries(collection, c.TeacherQueries, train.Random(0, "teacher"))
}

// teacherQueries gives the queries that the teacher ranks. A run file may rank training queries as
// well as fresh ones; what it says of dev and test is never read.
func (p *Preferences) teacherQueries() ([]corpus.Query, error) {
	c := p.Settings.DDRO
	queries := TeacherQueries(p.Corpus, c)
	recording, recorded := p.Teacher.(retriever.Recording)
	if !recorded {
		return queries, nil
	}
	queries = append(queries, p.Corpus.Split(corpus.Train)...)
	queries = slices.DeleteFunc(queries, func(query corpus.Query) bool { return !recording.Covers(query) })
	if len(queries) == 0 {
		return nil, fmt.Errorf("ddro.teacher: %s ranks no document of this corpus for a training query, or for one that \"ddro queries\" prints", c.Teacher)
	}
	return queries, nil
}

// pool gives the training queries and the teacher's, or those of them that a run file ranks.
func (p *Preferences) pool() ([]corpus.Query, error) {
	judged := slices.Clone(p.Corpus.Split(corpus.Train))
	if p.Teacher == nil {
		return judged, nil
	}
	queries, err := p.teacherQueries()
	if _, recorded := p.Teacher.(retriever.Recording); recorded {
		return queries, err
	}
	return append(judged, queries...), err
}

// recordedDepth reads all of a run file's ranking, since its first hits may be documents that the corpus lacks.
func recordedDepth(teacher retriever.Retriever, depth int) int {
	if _, recorded := teacher.(retriever.Recording); recorded {
		return math.MaxInt
	}
	return depth
}

// teacherKey identifies the teacher, and what the objective takes from it and from the grades.
func (p *Preferences) teacherKey() (key string, err error) {
	if p.Teacher != nil {
		key, err = p.Teacher.Key()
	}
	chosen := objective.ByName[p.Settings.DDRO.Objective]
	return cache.Key(key, p.Settings.DDRO.TeacherQueries, chosen.Graded, chosen.Weighs), err
}

// FromTeacher gives the teacher's preferences, if there is a teacher.
func (p *Preferences) FromTeacher(ctx context.Context) ([]train.List, error) {
	if p.Teacher == nil {
		return nil, nil
	}
	teacher, err := p.teacherKey()
	if err != nil {
		return nil, err
	}
	c := p.Settings
	return p.Scored(ctx, cache.Key("teacher", teacher, c.DDRO.Negatives), func(policy.Policy) ([]train.List, error) {
		queries, err := p.teacherQueries()
		if err != nil {
			return nil, err
		}
		rankings, err := p.Teacher.Retrieve(ctx, queries, recordedDepth(p.Teacher, c.DDRO.Negatives+1), p.Report)
		if err != nil {
			return nil, err
		}
		var lists []pairs.List
		for i, query := range queries {
			list, prefers := pairs.FromTeacher(i, rankings[query.ID], p.Corpus, p.Docids.Trie, c.DDRO.Negatives)
			if !prefers {
				continue
			}
			if !objective.ByName[c.DDRO.Objective].Graded {
				list = list.Ungraded()
			}
			lists = append(lists, list)
		}
		return p.complete(ctx, lists, queries, models.Inputs(p.Docids, c, queries))
	})
}

// TeacherExamples are the teacher's pseudo-queries for a control: each is labelled with the document
// that it was drawn from, whatever the teacher thinks.
func (p *Preferences) TeacherExamples() (examples []train.Example) {
	if p.Teacher == nil {
		return nil
	}
	for _, query := range TeacherQueries(p.Corpus, p.Settings.DDRO) {
		examples = append(examples, train.Example{Input: p.Docids.Encode(query.Text), Doc: int32(query.Best()[0])})
	}
	return examples
}
