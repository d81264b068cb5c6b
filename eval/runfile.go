package eval

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"ddro/eval/internal/columns"
)

// Order says which column of a run file ranks its hits.
type Order string

const (
	// ByEither goes by the scores, or by the ranks where there are none. It refuses a file that leaves a doubt.
	ByEither Order = "auto"
	// ByScore puts the highest score first, as trec_eval does. A lone number is a score.
	ByScore Order = "score"
	// ByRank puts the lowest rank first. A lone number is a rank, or a distance.
	ByRank Order = "rank"
)

var (
	scoreColumn   = &columns.Column{Name: "score", Headers: []string{"score", "sim", "similarity", "logprob"}}
	unnamedColumn = &columns.Column{Name: "rank or score"}
)

var runFile = columns.Kind{
	Forms: []columns.Form{
		{Width: 6, Open: true, Doc: 2, Rank: 3, Value: 4, Column: scoreColumn},  // TREC
		{Width: 3, Doc: 1, Rank: columns.None, Value: 2, Column: unnamedColumn}, // MS MARCO
	},
	Columns: []*columns.Column{scoreColumn, columns.Rank},
	Advice:  `write each hit as "query Q0 document rank score tag" or "query document rank", or add a header that names query-id, doc-id and score`,
}

// A listing is one query's rows, in the order of the file.
type listing []listed

type listed struct {
	doc         string
	value, rank float64 // rank is NaN if the row has none
	line        int
}

// ReadRun reads a run in the form of TREC (query, Q0, document, rank, score, tag), of MS MARCO
// (query, document, rank), in any order under a header, or as pytrec_eval's JSON. Each query's
// hits come in rank order. Where ranks give that order, a hit's score is minus its rank.
func ReadRun(path string) (Run, error) { return ReadRunBy(path, ByEither) }

// ReadRunBy is ReadRun, told which column to trust.
func ReadRunBy(path string, order Order) (Run, error) {
	listings := map[string]*listing{}
	var column *columns.Column
	err := columns.Read(path, "", runFile, func(row columns.Row) error {
		l := listings[row.Query]
		if l == nil {
			l = &listing{}
			listings[strings.Clone(row.Query)] = l
		}
		column = row.Column
		*l = append(*l, listed{strings.Clone(row.Doc), row.Value, row.Rank, row.Line})
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(listings) == 0 {
		return nil, fmt.Errorf("%s: no hits: %s", path, runFile.Advice)
	}
	switch {
	case column == columns.Rank && order == ByScore:
		err = errors.New("it has ranks, but no scores to order by")
	case column == columns.Rank:
		order = ByRank
	case order != ByEither:
	case column == scoreColumn:
		order, err = ByScore, checkScores(listings)
	default:
		order, err = orderOfLoneNumbers(listings)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	run := make(Run, len(listings))
	for _, query := range slices.Sorted(maps.Keys(listings)) {
		if line, err := listings[query].checkRepeats(query, column == columns.Rank); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		run[query] = listings[query].hits(order)
		delete(listings, query)
	}
	return run, nil
}

func (l listing) checkRepeats(query string, ofRanks bool) (line int, err error) {
	docs, ranks := make(map[string]int, len(l)), map[float64]int{}
	for _, row := range l {
		if earlier, ok := docs[row.doc]; ok {
			return row.line, fmt.Errorf("document %.80q is ranked for query %.80q here and on line %d: keep one", row.doc, query, earlier)
		}
		docs[row.doc] = row.line
		if !ofRanks {
			continue
		}
		if earlier, ok := ranks[row.value]; ok {
			return row.line, fmt.Errorf("query %.80q has rank %v here and on line %d: if these are scores, call the column score", query, row.value, earlier)
		}
		ranks[row.value] = row.line
	}
	return 0, nil
}

func (l listing) hits(order Order) []Hit {
	hits := make([]Hit, len(l))
	for i, row := range l {
		hits[i] = Hit{row.doc, row.value}
		if order == ByRank && math.IsNaN(row.rank) {
			hits[i].Score = -row.value
		} else if order == ByRank {
			hits[i].Score = -row.rank
		}
	}
	slices.SortFunc(hits, byRank)
	return hits
}

// steps counts how a number changes from each hit to the next.
type steps struct{ rising, falling, level int }

func (s *steps) add(from, to float64) {
	switch cmp.Compare(to, from) {
	case 1:
		s.rising++
	case -1:
		s.falling++
	default:
		s.level++
	}
}

const sayWhich = "Give ddro score --order-by rank if the lowest is best, or --order-by score if the highest is; " +
	"for other commands, keep one number a row, under a header that names query-id, doc-id and either rank or score"

// checkScores refuses scores that cannot be what the file's ranks were made from.
func checkScores(listings map[string]*listing) error {
	var scores steps
	allZero, tiesAgree := true, true
	for _, l := range listings {
		ranked := slices.Clone(*l)
		slices.SortStableFunc(ranked, func(a, b listed) int { return cmp.Compare(a.rank, b.rank) })
		for i, row := range ranked {
			allZero = allZero && row.value == 0
			if i > 0 && ranked[i-1].rank < row.rank {
				scores.add(ranked[i-1].value, row.value)
				tiesAgree = tiesAgree && ranked[i-1].doc > row.doc
			}
		}
	}
	switch {
	case scores.rising > 0 && scores.falling == 0:
		return errors.New("its scores rise with its ranks, as distances do, so the two give opposite orders. " + sayWhich)
	case allZero && !tiesAgree:
		return errors.New("all its scores are 0, so only its ranks give an order. " + sayWhich)
	}
	return nil
}

// orderOfLoneNumbers tells whether a third column with no name holds ranks or scores.
func orderOfLoneNumbers(listings map[string]*listing) (Order, error) {
	var inFile steps
	whole, counted := true, true
	for _, l := range listings {
		values := make([]float64, len(*l))
		for i, row := range *l {
			values[i], whole = row.value, whole && columns.IsWhole(row.value) && row.value >= 0
			if i > 0 {
				inFile.add(values[i-1], row.value)
			}
		}
		slices.Sort(values)
		for i, value := range values {
			counted = counted && values[0] <= 1 && value == values[0]+float64(i)
		}
	}
	switch {
	case whole && inFile.falling == 0 && inFile.level == 0, whole && counted && inFile.rising > 0:
		return ByRank, nil
	case whole:
		return "", errors.New("its third column has whole numbers that do not count upwards, so they may be scores or ranks. " + sayWhich)
	case inFile.rising > 0:
		return "", errors.New("its third column rises within a ranking, so it may hold distances or scores. " + sayWhich)
	}
	return ByScore, nil
}
