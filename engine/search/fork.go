package search

import "context"

// A Fork is where one document's docid parts from a rival's.
type Fork struct {
	Step       int     `json:"step"` // from 1
	Token      string  `json:"token"`
	RivalToken string  `json:"rival_token"`
	Lead       float64 `json:"lead"` // the log-probability of Token minus that of RivalToken

	First bool `json:"first"` // the trie offers the document no choice before this one
	Last  bool `json:"last"`  // nor any after it
}

// Fork finds where two docids part, and leaves Lead at 0. It gives nil for documents that share a docid.
func (x *Index) Fork(doc, rival int) *Fork {
	path, other := x.Path(doc), x.Path(rival)
	first := true
	for i, node := range path[:min(len(path), len(other))] {
		if node != other[i] {
			last := len(x.Trie.Docs(node)) == len(x.Trie.Docs(x.Trie.Leaf(doc)))
			return &Fork{Step: i + 1, Token: x.token(node), RivalToken: x.token(other[i]), First: first, Last: last}
		}
		first = first && x.children(x.Trie.Parent(node)) == 1
	}
	return nil
}

// A Lead is by how many nats a model prefers a document to a rival.
type Lead struct {
	Whole  float64 // between their scores
	AtFork float64 // between the two tokens at which their docids part
}

// Leads gives a document's Lead for each of the scorer's first n queries, from one call of the model.
func Leads(ctx context.Context, index *Index, scorer Scorer, n, doc, rival int, lengthPenalty float64) ([]Lead, error) {
	s, leads := newScores(index, scorer), make([]Lead, n)
	fork := index.Fork(doc, rival)
	if fork == nil {
		return leads, nil
	}
	var visits []Visit
	for query := range n {
		for _, node := range append(index.Path(doc), index.Path(rival)...) {
			visits = append(visits, Visit{query, index.Trie.Parent(node)})
		}
	}
	if err := s.fetch(ctx, visits); err != nil {
		return nil, err
	}
	score := func(query, doc int) (whole, atFork float64) {
		path := index.Path(doc)
		for i, node := range path {
			parent := index.Trie.Parent(node)
			first, _ := index.Trie.Children(parent)
			logProb := float64(s.of(Visit{query, parent})[node-first])
			whole += logProb
			if i+1 == fork.Step {
				atFork = logProb
			}
		}
		return penalise(whole, len(path), lengthPenalty), atFork
	}
	for query := range leads {
		whole, atFork := score(query, doc)
		rivalWhole, rivalAtFork := score(query, rival)
		leads[query] = Lead{whole - rivalWhole, atFork - rivalAtFork}
	}
	return leads, nil
}
