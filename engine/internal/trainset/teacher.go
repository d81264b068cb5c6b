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
)

// TeacherQueries lists the fresh pseudo-queries that a teacher grades. They do not depend on the seed,
// so one TREC run over them serves as ddro.teacher for every trial.
func TeacherQueries(collection *corpus.Corpus, c config.DDRO) []corpus.Query {
	return pairs.TeacherQueries(collection, c.TeacherQueries, train.Random(0, "teacher"))
}

// teacherQueries gives the queries that the teacher ranks, and how deep. A run file may rank training
// queries as well as fresh ones; what it says of dev and test is never read.
func (p *Preferences) teacherQueries() (queries []corpus.Query, depth int, err error) {
	c := p.Settings.DDRO
	queries = TeacherQueries(p.Corpus, c)
	recording, recorded := p.Teacher.(retriever.Recording)
	if !recorded {
		return queries, c.Negatives + 1, nil
	}
	queries = append(queries, p.Corpus.Split(corpus.Train)...)
	queries = slices.DeleteFunc(queries, func(query corpus.Query) bool { return !recording.Covers(query) })
	if len(queries) == 0 {
		return nil, 0, fmt.Errorf("ddro.teacher: %s ranks no document of this corpus for a training query, or for one that \"ddro queries\" prints", c.Teacher)
	}
	return queries, math.MaxInt, nil // all of it, since its first hits may be documents that the corpus lacks
}

// FromTeacher gives the teacher's preferences, if there is a teacher.
func (p *Preferences) FromTeacher(ctx context.Context) ([]train.List, error) {
	if p.Teacher == nil {
		return nil, nil
	}
	teacher, err := p.Teacher.Key()
	if err != nil {
		return nil, err
	}
	c := p.Settings
	return p.Scored(ctx, cache.Key("teacher", teacher, c.DDRO.Negatives, c.DDRO.TeacherQueries), func(policy.Policy) ([]train.List, error) {
		queries, depth, err := p.teacherQueries()
		if err != nil {
			return nil, err
		}
		rankings, err := p.Teacher.Retrieve(ctx, queries, depth, p.Report)
		if err != nil {
			return nil, err
		}
		var lists []pairs.List
		for i, query := range queries {
			if list, prefers := pairs.FromTeacher(i, rankings[query.ID], p.Corpus, p.Docids.Trie, c.DDRO.Negatives); prefers {
				lists = append(lists, list)
			}
		}
		return withInputs(lists, models.Inputs(p.Docids, c, queries)), nil
	})
}
