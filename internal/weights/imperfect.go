package weights

import (
	"math"

	"github.com/hopnet-project/hopnet/internal/random"
)

// Imperfect adds normal noise to each connection of a source, perturb times the root-mean-square weight of those that
// are not zero, and cuts each with probability dilute. In dense rows every pair of different neurons is a connection.
func Imperfect(source Source, perturb, dilute float64, seed uint64) (Source, error) {
	size := 0.0
	if perturb != 0 {
		usual, err := rootMeanSquare(source, 1)
		if err != nil {
			return nil, err
		}
		size = perturb * usual
	}
	noises, cuts := random.New(seed, random.Perturbation), random.New(seed, random.Dilution)
	return changed(source, func(row Row) {
		noise, cut := noises.With(row.Index), cuts.With(row.Index)
		isCut := func(j int) bool { return cut.Uniform(uint64(j)) < dilute }
		if size != 0 {
			for k, weight := range row.Values {
				if j := row.Column(k); (j != row.Index || weight != 0) && (dilute == 0 || !isCut(j)) {
					row.Values[k] = weight + float64(size*noise.Normal(uint64(j)))
				}
			}
		}
		if dilute != 0 {
			for k, weight := range row.Values {
				bits := math.Float64bits(weight) // integers are chosen without a branch, which would seldom be predicted
				if isCut(row.Column(k)) {
					bits = 0
				}
				row.Values[k] = math.Float64frombits(bits)
			}
		}
	}), nil
}

// rootMeanSquare is that of the weights that are not zero. It squares them times unit, a power of two, and takes
// another unit if the squares leave the range of float64.
func rootMeanSquare(source Source, unit float64) (float64, error) {
	squares, count := 0.0, 0
	err := source(func(row Row) error {
		sum, nonzeros := squares, count
		for _, weight := range row.Values {
			if scaled := unit * weight; weight != 0 {
				sum, nonzeros = sum+scaled*scaled, nonzeros+1
			}
		}
		squares, count = sum, nonzeros
		return nil
	})
	switch {
	case err != nil || count == 0:
		return 0, err
	case unit == 1 && math.IsInf(squares, 1):
		return rootMeanSquare(source, 0x1p-600)
	case unit == 1 && squares/float64(count) < 0x1p-1022:
		return rootMeanSquare(source, 0x1p600)
	}
	return math.Sqrt(squares/float64(count)) / unit, nil
}
