package weights

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func square(values ...float64) (Source, int) {
	n := int(math.Sqrt(float64(len(values))))
	return Matrix(bytes.NewReader(raw.Bytes(values)), n, pb.Element_ELEMENT_FLOAT64), n
}

func collect(t *testing.T, source Source, n int) (values []float64) {
	require.NoError(t, source(func(row Row) error {
		values = append(values, row.Dense(make([]float64, n))...)
		return nil
	}))
	return values
}

func TestTheNarrowestExactTypeIsChosen(t *testing.T) {
	for weight, element := range map[float64]pb.Element{
		-127: pb.Element_ELEMENT_INT8, 128: pb.Element_ELEMENT_INT16, 32768: pb.Element_ELEMENT_FLOAT32,
		1<<24 + 1: pb.Element_ELEMENT_FLOAT64, 0.5: pb.Element_ELEMENT_FLOAT32, 0.1: pb.Element_ELEMENT_FLOAT64,
	} {
		survey, err := Inspect(square(0, weight, 1, -1))
		require.NoError(t, err)
		require.Equal(t, element, survey.Arithmetic.Element, weight)
		require.Equal(t, []bool{false, true}, []bool{survey.Arithmetic.Symmetric, survey.Arithmetic.NegativeDiagonal})
	}
}

func TestBothStoredFormsGiveTheMatrixBack(t *testing.T) {
	values := make([]float64, 131*131)
	for k := 400; k < len(values)-400; k += 3 {
		values[k] = float64(k%601 - 300)
	}
	source, n := square(values...)
	survey, err := Inspect(source, n)
	require.NoError(t, err)
	var bands, entries bytes.Buffer
	require.NoError(t, survey.Write(&entries, source, pb.Layout_LAYOUT_SPARSE))
	sparse := Entries(bytes.NewReader(entries.Bytes()), n, int64(entries.Len()/layout.EntrySize))
	require.NoError(t, survey.Write(&bands, sparse, pb.Layout_LAYOUT_DENSE))
	require.Equal(t, values, collect(t, Bands(bytes.NewReader(bands.Bytes()), n, survey.Arithmetic.Element), n))
}

func TestBadWeightsAreNamed(t *testing.T) {
	_, err := Inspect(square(0, 1, math.NaN(), 0))
	require.EqualError(t, err, "the weight in row 1 and column 0 is NaN; the limit is 1e+150")
	for _, second := range [][2]int{{0, 2}, {1, 1}, {1, 3}, {3, 0}} {
		data := AppendEntry(AppendEntry(nil, 1, 1, 5), second[0], second[1], 5)
		_, err = Inspect(Entries(bytes.NewReader(data), 3, 2), 3)
		require.ErrorContains(t, err, "entry 1")
	}
}

func TestImperfectWeightsHaveTheirNoiseAndCuts(t *testing.T) {
	source, n := square(slices.Repeat([]float64{4}, 200*200)...)
	spoilt, err := Imperfect(source, 0.5, 0.25, 1)
	require.NoError(t, err)
	kept, squares := slices.DeleteFunc(collect(t, spoilt, n), func(w float64) bool { return w == 0 }), 0.0
	for _, weight := range kept {
		squares += (weight - 4) * (weight - 4)
	}
	require.InEpsilon(t, 30_000, len(kept), 0.02)
	require.InEpsilon(t, 2, math.Sqrt(squares/float64(len(kept))), 0.02)
}

func TestImperfectWeightsAreThePlainLoops(t *testing.T) {
	const n, perturb, dilute, seed = 1201, 0.3, 0.4, 7 // more blocks than are held at once
	r, values := rand.New(rand.NewPCG(1, 1)), make([]float64, n*n)
	var entries []byte
	squares := 0.0
	for k := range values {
		if k/n%5 != 0 && r.IntN(3) != 0 { // every fifth row is empty
			values[k] = float64(1 + r.IntN(9))
			entries, squares = AppendEntry(entries, k/n, k%n, values[k]), squares+values[k]*values[k]
		}
	}
	count := int64(len(entries) / layout.EntrySize)
	size := perturb * math.Sqrt(squares/float64(count))
	matrix, _ := square(values...)
	for dense, source := range map[bool]Source{true: matrix, false: Entries(bytes.NewReader(entries), n, count)} {
		want := slices.Clone(values)
		for k, weight := range values {
			if i, j := k/n, k%n; random.New(seed, random.Dilution).With(i).Uniform(uint64(j)) < dilute {
				want[k] = 0
			} else if weight != 0 || dense && i != j {
				want[k] += float64(size * random.New(seed, random.Perturbation).With(i).Normal(uint64(j)))
			}
		}
		spoilt, err := Imperfect(source, perturb, dilute, seed)
		require.NoError(t, err)
		require.True(t, slices.Equal(want, collect(t, spoilt, n)), "dense: %v", dense)
		kept, err := Kept(spoilt)
		require.NoError(t, err)
		require.NoError(t, kept(func(row Row) error { clear(row.Values); return nil }))
		require.True(t, slices.Equal(want, collect(t, kept, n)), "kept, dense: %v", dense)
	}
}

func TestNoiseFollowsWeightsOfAnySize(t *testing.T) {
	spoil := func(unit float64) []float64 {
		source, n := square(0, 3*unit, -4*unit, 0)
		spoilt, err := Imperfect(source, 0.5, 0, 1)
		require.NoError(t, err)
		return collect(t, spoilt, n)
	}
	for _, unit := range []float64{0x1p-700, 0x1p600} {
		require.Equal(t, spoil(1)[1]*unit, spoil(unit)[1])
	}
}

func TestChangedRowsEndAtTheFirstFault(t *testing.T) {
	source, _ := square(make([]float64, 801*801)...)
	for _, last := range []int{0, 400, 800} {
		full, seen := errors.New("full"), -1
		require.ErrorIs(t, changed(source, func(Row) {})(func(row Row) error {
			if seen = row.Index; seen == last {
				return full
			}
			return nil
		}), full)
		require.Equal(t, last, seen)
	}
	require.PanicsWithValue(t, "fault", func() {
		_ = changed(source, func(Row) { panic("fault") })(func(Row) error { return nil })
	})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Imperfect(source.Until(ctx), 1, 0, 1)
	require.ErrorIs(t, err, context.Canceled)
}
