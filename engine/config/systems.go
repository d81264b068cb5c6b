package config

import "strings"

// The spelling of systems that are made of others.
const (
	RerankPrefix = "rerank:" // takes all that follows, so rerank:bm25+dense reranks the sum
	FusionSign   = "+"
)

// SplitSystem gives the names of the systems that a name is made of, and whether it reranks its one
// part or adds up several. A plain name has no parts.
func SplitSystem(name string) (parts []string, reranks bool) {
	if len(name) >= len(RerankPrefix) && strings.EqualFold(name[:len(RerankPrefix)], RerankPrefix) {
		return []string{strings.TrimSpace(name[len(RerankPrefix):])}, true
	}
	if !strings.Contains(name, FusionSign) {
		return nil, false
	}
	for part := range strings.SplitSeq(name, FusionSign) {
		parts = append(parts, strings.TrimSpace(part))
	}
	return parts, false
}

// TrainsWith lists the plain systems that the teacher and the source of negatives are made of, in
// lower case, and "rerank" if either reranks.
func (d DDRO) TrainsWith() (systems []string) {
	pending := []string{d.Teacher, d.NegativesSystem()}
	for len(pending) > 0 {
		parts, reranks := SplitSystem(pending[0])
		if reranks {
			systems = append(systems, "rerank")
		} else if parts == nil {
			systems = append(systems, strings.ToLower(pending[0]))
		}
		pending = append(pending[1:], parts...)
	}
	return systems
}
