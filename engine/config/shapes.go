package config

import (
	"slices"
	"strings"
)

// A Product is something that is made from settings, and kept.
type Product string

// The products, each of which is made from the one before.
const (
	Docids     Product = "docids"
	SFTRun     Product = "sft"
	DDRORun    Product = "ddro"
	ControlRun Product = "control"
)

// Shaping returns the keys of the settings that shape a product under c, those of the products that
// it is made from included, in the order of Keys.
func (c Config) Shaping(product Product) []string {
	chain := []Product{Docids, SFTRun, DDRORun, ControlRun}
	chain = chain[:slices.Index(chain, product)+1]
	if c.DDRO.Reference != "" && slices.Contains(chain, DDRORun) {
		chain = chain[slices.Index(chain, DDRORun):] // an imported checkpoint stands in for those before
	}
	inUse := append(c.DDRO.TrainsWith(), c.Docid.Kind)
	var keys []string
	for _, s := range schema {
		if s.shapesAny(chain, inUse) {
			keys = append(keys, s.key)
		}
	}
	return keys
}

func (s setting) shapesAny(products []Product, inUse []string) bool {
	isUsed := func(kind string) bool { return slices.Contains(inUse, kind) }
	for _, word := range s.shapes {
		product, kinds, limited := strings.Cut(word, ":")
		if slices.Contains(products, Product(product)) && (!limited || slices.ContainsFunc(strings.Split(kinds, ","), isUsed)) {
			return true
		}
	}
	return false
}

// A Path is a setting that may name something on the disk.
type Path struct {
	Key, Name string
	IsModel   bool // a model's folder, and not a file
}

// Paths returns the settings among keys that may name a file or a model, and are not empty.
func (c Config) Paths(keys []string) []Path {
	var paths []Path
	for _, s := range schema {
		if s.path != "" && !s.in(&c).IsZero() && slices.Contains(keys, s.key) {
			paths = append(paths, Path{Key: s.key, Name: s.in(&c).String(), IsModel: s.path == "model"})
		}
	}
	return paths
}
