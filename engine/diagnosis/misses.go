package diagnosis

import (
	"cmp"
	"slices"
)

// A Cause is a reason for a miss that suggests something to do.
type Cause string

// The causes, as JSON spells them.
const (
	NoDocid         Cause = "no_docid"
	LostByBeam      Cause = "lost_by_beam"
	LengthPenalty   Cause = "length_penalty"
	SharedDocid     Cause = "shared_docid"
	NearDuplicate   Cause = "near_duplicate"
	RelevantWon     Cause = "relevant_won"
	NoCommonWord    Cause = "no_common_word"
	BM25FindsIt     Cause = "bm25_finds_it"
	Hub             Cause = "hub"
	UnknownWords    Cause = "unknown_words"
	NoTrainingQuery Cause = "no_training_query"
	Siblings        Cause = "among_siblings"
	FirstBranch     Cause = "first_branch"
	Outranked       Cause = "outranked"
)

// A Description puts a cause into words.
type Description struct {
	Cause                 Cause
	Name, Meaning, Remedy string
}

// Causes describes every cause, the most telling first. A miss lists its own in this order.
var Causes = []Description{
	{NoDocid, "no docid yet", "The answer was added after the run was trained.", "Run ddro update."},
	{LostByBeam, "lost by beam", "Exact search finds the answer, but the beam dropped it.", "Raise search.beams."},
	{LengthPenalty, "length penalty", "The answer is found only without the length penalty.", "Set search.length_penalty = 0."},
	{SharedDocid, "shared docid", "Other documents with the answer's docid took the places.", "Set docid.unique = true, and train again."},
	{NearDuplicate, "near-duplicate", "A document with nearly the answer's words beat it.", "Merge the two documents, or judge both relevant."},
	{RelevantWon, "relevant won", "The first result is relevant too, at a lower grade.", "Judge the run by nDCG@10, which credits it."},
	{NoCommonWord, "no shared word", "The query and the answer share only words that many documents have.", "Add training queries in these words, or start from an encoder: ddro init --preset small."},
	{BM25FindsIt, "BM25 finds it", "BM25 has the answer within the cut.", "Guide the beam, as in --run ddro+terms, or with u in Explore."},
	{Hub, "hub won", "The first result stands in far more top tens than its share.", "Train against the model's own mistakes for longer: raise ddro.epochs."},
	{UnknownWords, "unknown words", "The query has a word that the model never saw.", "Try search --correct, add training queries with the word, or use a pretrained model."},
	{NoTrainingQuery, "never asked", "No training query has this answer.", "Add training queries for it, written or generated."},
	{Siblings, "among siblings", "The first result's docid differs from the answer's only at the last choice.", "Train against more near misses: raise ddro.negatives or ddro.epochs."},
	{FirstBranch, "first branch", "The first result's docid leaves the answer's at the first choice.", "Add training queries on its subject, or try another docid.kind."},
	{Outranked, "outranked", "The answer scores low, and no other cause applies.", "Look at the query with ddro explain."},
}

// Describe gives the words for one of Causes.
func (c Cause) Describe() Description {
	return Causes[slices.IndexFunc(Causes, func(d Description) bool { return d.Cause == c })]
}

// A Miss is a query that has none of its answers within the cut. Its ranks and causes all concern Doc.
type Miss struct {
	Query     string  `json:"query"` // its id
	Text      string  `json:"text"`
	Doc       string  `json:"doc"`        // of several answers, the one that came closest
	Rank      int     `json:"rank"`       // in the results; 0 if they lack it
	ExactRank int     `json:"exact_rank"` // under exact search; 0 below search.ExactDepth, or with no model
	BM25Rank  int     `json:"bm25_rank"`
	Winner    string  `json:"winner"` // the first result, if there is any
	Causes    []Cause `json:"causes"` // at least one
}

// Misses are a system's on one split.
type Misses struct {
	Queries int // that have an answer, missed or not
	LeftOut int // more that do, and that the system was trained on
	Misses  []Miss
}

// Of gives the misses that have a cause. Those with the fewest other causes come first, as its clearest examples.
func (m Misses) Of(cause Cause) []Miss {
	of := slices.DeleteFunc(slices.Clone(m.Misses), func(miss Miss) bool { return !slices.Contains(miss.Causes, cause) })
	slices.SortStableFunc(of, func(a, b Miss) int { return cmp.Compare(len(a.Causes), len(b.Causes)) })
	return of
}
