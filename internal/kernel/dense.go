package kernel

// AddRows is dst[i] += weights[j*stride+i] for j in plus, and -= for j in minus. largest bounds abs(weight).
func AddRows[W Weight, F Field](dst []F, weights []W, stride int, plus, minus []uint32, largest float64) {
	for _, j := range plus {
		for i, w := range weights[int(j)*stride:][:len(dst)] {
			dst[i] += F(w)
		}
	}
	for _, j := range minus {
		for i, w := range weights[int(j)*stride:][:len(dst)] {
			dst[i] -= F(w)
		}
	}
}

// AtLeast has bit k set if fields[k] >= cuts[k], for up to 64 fields.
func AtLeast[F Field](fields, cuts []F) (on uint64) {
	for k, field := range fields {
		if field >= cuts[k] {
			on |= 1 << k
		}
	}
	return on
}
