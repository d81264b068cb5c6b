package run

// TrainedHere reports whether runs of this kind are trained by the workspace's queue. The others appear whole.
func (k Kind) TrainedHere() bool { return k == SFT || k == DDRO || k == Control }

// HasModel reports whether runs of this kind answer with a model, and so have docids and a beam. The
// others hold ready rankings, which need no checkpoint and outlast a change of the documents.
func (k Kind) HasModel() bool { return k != External }
