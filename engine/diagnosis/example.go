package diagnosis

// An Example is one input that SFT teaches to give a document's docid.
type Example struct{ Kind, Text string }
