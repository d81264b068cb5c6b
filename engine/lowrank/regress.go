package lowrank

// Regress finds the linear map that takes each of x nearest to the same of y, by least squares. Products
// with the result applies it.
func Regress(x, y Vectors) (Vectors, error) {
	transform, err := whitening(x, func(int) float32 { return 1 })
	if err != nil {
		return Vectors{}, err
	}
	white := x.clone()
	if err := multiply(white, transform, false); err != nil {
		return Vectors{}, err
	}
	linear, err := Products(y.transposed(), white.transposed())
	if err != nil {
		return Vectors{}, err
	}
	return linear, multiply(linear, transform, true)
}

func (v Vectors) transposed() Vectors {
	t := newVectors(v.Length, v.Len())
	for i := range v.Len() {
		for j, value := range v.At(i) {
			t.At(j)[i] = value
		}
	}
	return t
}
