package t5

// Weights counts the numbers in a model of this shape, without making one.
func (c Config) Weights() (count int64) {
	for _, p := range layOut(c, Options{}).Parameters {
		size := int64(len(p.Names))
		for _, length := range p.shape {
			size *= int64(length)
		}
		count += size
	}
	return count
}
