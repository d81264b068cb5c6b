package explanation

import (
	"strings"

	"ddro/engine/search"
	"ddro/internal/table"
)

// A Span is a token of a docid, with the forced tokens that follow it at no cost.
type Span struct{ From, To int }

// Spans cuts a docid where any of the models that scored it had something to decide. The token at
// index apart starts a span whatever it cost.
func Spans(apart int, scored ...[]search.Token) []Span {
	var spans []Span
	for i := range scored[0] {
		free := i > 0 && i != apart
		for _, tokens := range scored {
			free = free && tokens[i].Choices == 1 && tokens[i].LogProb > -0.005
		}
		if free {
			spans[len(spans)-1].To++
		} else {
			spans = append(spans, Span{i, i + 1})
		}
	}
	return spans
}

// Text spells the span's first token and the rest, safe to print.
func (s Span) Text(tokens []search.Token) (first, rest string) {
	first, starts := strings.CutPrefix(tokens[s.From].Text, " ")
	if !starts && s.From > 0 {
		first = "-" + first
	}
	for _, token := range tokens[s.From+1 : s.To] {
		rest += token.Text
	}
	return table.Plain(first), table.Plain(rest)
}

// LogProb sums the span's tokens.
func (s Span) LogProb(tokens []search.Token) float64 {
	return tokens[s.To-1].Total - tokens[s.From].Total + tokens[s.From].LogProb
}
