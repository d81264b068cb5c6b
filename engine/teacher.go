package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ddro/engine/config"
	"ddro/engine/corpus"
	"ddro/engine/internal/cache"
	"ddro/engine/internal/pairs"
	"ddro/engine/policy"
	"ddro/engine/train"
	"ddro/eval"
)

// TeacherQueries lists the fresh pseudo-queries that a teacher grades under today's settings. They do
// not depend on the seed, so one TREC run over them serves as ddro.teacher for every trial.
func (w *Workspace) TeacherQueries() []corpus.Query { return w.teacherQueries(w.Config()) }

func (w *Workspace) teacherQueries(c config.Config) []corpus.Query {
	return pairs.TeacherQueries(w.corpus, c.DDRO.TeacherQueries, train.Random(0, "teacher"))
}

// teacherFile is the teacher's run file, if it has one.
func teacherFile(c config.Config) string {
	if strings.EqualFold(c.DDRO.Teacher, BM25) {
		return ""
	}
	return c.DDRO.Teacher
}

// teacher gives the queries that the teacher ranks, and its rankings. A run file may rank training
// queries as well as fresh ones; what it says of dev and test is never read.
func (w *Workspace) teacher(ctx context.Context, c config.Config, report reporter) ([]corpus.Query, eval.Run, error) {
	queries := w.teacherQueries(c)
	if teacherFile(c) == "" {
		rankings, err := w.rankByBM25(ctx, c.BM25, queries, c.DDRO.Negatives+1, report)
		return queries, rankings, err
	}
	path, err := w.file(ctx, c.DDRO.Teacher, report)
	if err != nil {
		return nil, nil, err
	}
	rankings, err := eval.ReadRun(path)
	queries = slices.DeleteFunc(append(queries, w.corpus.Split(corpus.Train)...), func(q corpus.Query) bool {
		return !slices.ContainsFunc(rankings[q.ID], func(hit eval.Hit) bool { _, known := w.corpus.Index(hit.Doc); return known })
	})
	if err == nil && len(queries) == 0 {
		err = fmt.Errorf("ddro.teacher: %s ranks no document of this corpus for a training query, or for one that \"ddro queries\" prints", path)
	}
	return queries, rankings, err
}

// teacherLists are the teacher's preferences, if there is a teacher.
func (a *attempt) teacherLists(ctx context.Context) ([]train.List, error) {
	c := a.settings
	if c.DDRO.Teacher == "" {
		return nil, nil
	}
	file, err := a.folder().Digest("ddro.teacher", teacherFile(c))
	if err != nil {
		return nil, err
	}
	key := cache.Key("teacher", a.run.Data, file, c.BM25, c.DDRO.Negatives, c.DDRO.TeacherQueries)
	return a.scoredLists(ctx, key, func(policy.Policy) ([]train.List, error) {
		queries, rankings, err := a.teacher(ctx, c, a.report)
		var lists []pairs.List
		for i, query := range queries {
			if list, prefers := pairs.FromTeacher(i, rankings[query.ID], a.corpus, a.docids.Trie, c.DDRO.Negatives); prefers {
				lists = append(lists, list)
			}
		}
		return withInputs(lists, inputsOf(a.docids, c, queries)), err
	})
}
