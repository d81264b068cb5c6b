package docid

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// A Quantiser is a Codebook or a ResidualCodebook.
type Quantiser interface {
	Docids(vectors []float32, first int32) [][]int32
	MarshalBinary() ([]byte, error)
}

// ReadQuantiser undoes either kind's MarshalBinary, and gives the width of its vectors too.
func ReadQuantiser(data []byte) (q Quantiser, width int, err error) {
	damaged := errors.New("the codebook is damaged, or from a newer ddro")
	residual := bytes.HasPrefix(data, []byte(residualMagic))
	if !residual && !bytes.HasPrefix(data, []byte(codebookMagic)) {
		return nil, 0, damaged
	}
	var header struct{ Version, Width, Parts, Codes uint32 }
	data = data[len(codebookMagic):]
	size, err := binary.Decode(data, binary.LittleEndian, &header)
	if err != nil || header.Version != codebookVersion {
		return nil, 0, damaged
	}
	centroids := make([]float32, len(data[size:])/4)
	if _, err := binary.Decode(data[size:], binary.LittleEndian, centroids); err != nil {
		return nil, 0, damaged
	}
	width, parts, codes := int(header.Width), int(header.Parts), int(header.Codes)
	switch {
	case !residual && checkShape(width, parts, codes) == nil && len(centroids) == codes*width:
		return &Codebook{width: width, parts: parts, codes: codes, centroids: centroids}, width, nil
	case residual && checkShape(width, 1, codes) == nil && parts > 0 && parts <= maxParts && len(centroids) == parts*codes*width:
		return &ResidualCodebook{width: width, codes: codes, levels: slices.Collect(slices.Chunk(centroids, codes*width))}, width, nil
	}
	return nil, 0, damaged
}
