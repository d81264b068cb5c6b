package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ddro/app/cli/internal/jsonlines"
	"ddro/engine"
	"ddro/engine/config"
	"ddro/engine/search"
	"ddro/internal/tabular"
)

func serveCommand(c *call) *cobra.Command {
	s := &server{call: c, warned: map[string]bool{}}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Answer JSON lines on standard input, with the models kept loaded",
		Long: `Each line of standard input is a request, and gets one line of standard output.
Its "op" is search, score or explain. A bad line gets an "error", and the next
is read. No socket is opened.`,
		Example: `  echo '{"op": "search", "query": "largest cat", "k": 3}' | ddro serve
  echo '{"op": "score", "query": "largest cat", "docs": ["tiger", "lion"]}' | ddro serve`,
		Args: cobra.NoArgs,
		RunE: c.inWorkspace(func(ctx context.Context, w *engine.Workspace, _ []string) error {
			s.workspace = w
			err := jsonlines.Serve(ctx, os.Stdin, c.stdout, func(r request) (jsonlines.Reply, error) { return s.answer(ctx, r) })
			return errors.Join(err, s.workspace.Close())
		}),
	}
	cmd.Flags().StringVar(&s.system, "run", "", "the system's `name` for a request that gives none (default: ddro, or else sft)")
	c.completeRuns(cmd, "run", engine.Baselines()...)
	return cmd
}

type request struct {
	Op      string       `json:"op"`
	Run     string       `json:"run"`
	Query   string       `json:"query"`
	Queries []string     `json:"queries"`
	K       *int         `json:"k"`
	Beams   any          `json:"beams"` // a number, or "exact"
	Doc     documentID   `json:"doc"`
	Docs    []documentID `json:"docs"`
}

// A documentID may be written as a number, as it may in a corpus.
type documentID string

func (id *documentID) UnmarshalJSON(data []byte) error {
	var number json.Number
	if data[0] == '"' || json.Unmarshal(data, &number) != nil {
		return json.Unmarshal(data, (*string)(id))
	}
	*id = documentID(tabular.WholeNumber(number.String()))
	return nil
}

func (r request) options() (o search.BatchOptions, err error) {
	o.K = *cmp.Or(r.K, new(10))
	if o.K < 1 || o.K > int(config.MaxBeams) {
		return o, fmt.Errorf(`"k" must be from 1 to %d, not %d`, config.MaxBeams, o.K)
	}
	if r.Beams != nil {
		o.Beams, err = config.ParseBeams(fmt.Sprintf("%.40s", fmt.Sprint(r.Beams)))
	}
	if err != nil {
		err = fmt.Errorf(`"beams": %w`, err)
	}
	return o, err
}

type server struct {
	*call
	workspace *engine.Workspace
	system    string
	nextLook  time.Time       // at the collection's files
	warned    map[string]bool // by system
}

var operations = map[string]func(*server, context.Context, request) (jsonlines.Reply, error){
	"search":  (*server).search,
	"score":   (*server).score,
	"explain": (*server).explain,
}

func (s *server) answer(ctx context.Context, r request) (reply jsonlines.Reply, err error) {
	defer s.progress.clear()
	operation, known := operations[strings.ToLower(r.Op)]
	if !known {
		return nil, fmt.Errorf(`"op" must be search, score or explain, not %.40q`, r.Op)
	}
	if err := s.followCollection(); err != nil {
		return nil, fmt.Errorf("the collection has changed, and cannot be read: %w", err)
	}
	r.Run, err = systemOrDefault(s.workspace, cmp.Or(r.Run, s.system))
	if err != nil {
		return nil, err
	}
	reply, err = operation(s, ctx, r)
	if err != nil {
		return nil, err
	}
	if !s.warned[r.Run] {
		s.warned[r.Run] = true
		s.warnOfChanges(s.workspace, r.Run)
	}
	reply["run"] = r.Run
	return reply, nil
}

// followCollection opens the workspace afresh if its collection's files have changed, so that no answer has
// a document that has gone. Where the files are many, looking at them takes a tenth of the time at most.
func (s *server) followCollection() error {
	const quick = 10 * time.Millisecond
	start := time.Now()
	if start.Before(s.nextLook) {
		return nil
	}
	if !s.workspace.Corpus().Outdated() {
		if took := time.Since(start); took > quick {
			s.nextLook = start.Add(10 * took)
		}
		return nil
	}
	fresh, err := engine.Open(s.folder(), engine.Options{Set: s.set, Progress: s.progress.task})
	if err != nil {
		return err
	}
	old := s.workspace
	s.workspace, s.warned = fresh, map[string]bool{}
	return old.Close()
}

func (s *server) search(ctx context.Context, r request) (jsonlines.Reply, error) {
	const mostResults = 1_000_000
	options, err := r.options()
	if err != nil {
		return nil, err
	}
	queries := r.Queries
	switch {
	case (strings.TrimSpace(r.Query) == "") == (r.Queries == nil):
		return nil, errors.New(`search needs either a "query" or a list of "queries"`)
	case len(queries)*options.K > mostResults:
		return nil, fmt.Errorf("%d queries to depth %d pass the limit of %d results: send fewer at once", len(queries), options.K, mostResults)
	case r.Queries == nil:
		queries = []string{r.Query}
	}
	results, err := s.workspace.SearchAll(ctx, r.Run, queries, options)
	if err != nil {
		return nil, err
	}
	if r.Queries == nil {
		return jsonlines.Reply{"results": hitsOf(results[0])}, nil
	}
	rankings := make([][]hit, len(results))
	for i := range results {
		rankings[i] = hitsOf(results[i])
	}
	return jsonlines.Reply{"rankings": rankings}, nil
}

func (s *server) score(ctx context.Context, r request) (jsonlines.Reply, error) {
	if strings.TrimSpace(r.Query) == "" || r.Docs == nil {
		return nil, errors.New(`score needs a "query", and a list of ids in "docs"`)
	}
	candidates := search.Candidates{Query: r.Query}
	for _, id := range r.Docs {
		candidates.Docs = append(candidates.Docs, string(id))
	}
	scores, err := s.workspace.ScoreAll(ctx, r.Run, []search.Candidates{candidates}, nil)
	if err != nil {
		return nil, err
	}
	orNull := make([]*float64, len(r.Docs))
	for i, score := range scores[0] {
		if !math.IsInf(score, -1) {
			orNull[i] = &score
		}
	}
	return jsonlines.Reply{"scores": orNull}, nil
}

func (s *server) explain(ctx context.Context, r request) (jsonlines.Reply, error) {
	asked, err := r.options()
	if err != nil {
		return nil, err
	}
	doc, found := s.workspace.Corpus().Index(string(r.Doc))
	if !found {
		return nil, fmt.Errorf(`explain needs a document's id in "doc", such as %q, and none has the id %.80q`, s.workspace.Corpus().ID(0), r.Doc)
	}
	options := s.workspace.SearchOptions(r.Run)
	if asked.K > options.K && options.Beams != config.Exact { // as a search to that depth widens its beam
		options.Beams = max(options.Beams, config.Beams(asked.K))
	}
	options.K, options.Beams = asked.K, cmp.Or(asked.Beams, options.Beams)
	explanation, err := s.workspace.Explain(ctx, r.Run, r.Query, doc, options)
	return jsonlines.Reply{"explanation": explanation}, err
}
