package config

// The sources of negatives that are not systems.
const (
	FromBeam      = "beam"
	FromReference = "reference"
	FromRandom    = "random"
	FromTriples   = "triples"
)

// NegativesSystem is the system whose rankings negatives are sampled from, if they come from one.
func (d DDRO) NegativesSystem() string {
	switch d.NegativesFrom {
	case FromBeam, FromReference, FromRandom, FromTriples:
		return ""
	}
	return d.NegativesFrom
}
