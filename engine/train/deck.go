package train

// A Deck deals its items out once an epoch, in even batches and in an order that follows from the seed.
// It is quickest when asked for steps in order, and is not safe for concurrent use.
type Deck[T any] struct {
	Items    []T
	PerEpoch int // steps
	Seed     int

	epoch int
	order []int
}

// Deal gives one step's batch.
func (d *Deck[T]) Deal(step int) (batch []T) {
	if epoch := step / d.PerEpoch; d.order == nil || epoch != d.epoch {
		d.epoch, d.order = epoch, Random(d.Seed, "preferences", epoch).Perm(len(d.Items))
	}
	at := step % d.PerEpoch
	for _, i := range d.order[at*len(d.order)/d.PerEpoch : (at+1)*len(d.order)/d.PerEpoch] {
		batch = append(batch, d.Items[i])
	}
	return batch
}
