package kernel

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
)

func flowValues[W Weight](seed random.Key, n int, scale float64) []W {
	values := raw.Make[W](n)
	for i := range values {
		values[i] = W(scale * (2*seed.Uniform(uint64(i)) - 1))
	}
	return values
}

// flowResults calls compute at each level, and checks the vector levels against the portable one and each other.
func flowResults(t *testing.T, relative, absolute float64, compute func() []float32) {
	t.Helper()
	defer func(was Level) { level = was }(level)
	results := map[Level][]float32{}
	for _, level = range supported {
		results[level] = compute()
		for i, want := range results[Portable] {
			if got := results[level][i]; !(math.Abs(float64(got-want)) <= absolute+relative*math.Abs(float64(want))) {
				t.Fatalf("%s, element %d: %v, want %v", level, i, got, want)
			}
		}
	}
	if wide, ok := results[AVX512]; ok {
		require.Equal(t, results[AVX2], wide)
	}
}

var flowCases = []struct {
	name               string
	relative, absolute float64
	apply              func(dst, x []float32, first int)
}{
	{"mix", 0, 1e-5, func(dst, x []float32, _ int) { Mix(dst, 0.3, x, -1.7, dst, 0.1) }},
	{"mul", 0, 0, func(dst, x []float32, _ int) { Mul(dst, dst, x) }},
	{"integrate", 0, 1e-5, func(dst, x []float32, _ int) { Integrate(dst, x, 0.3, 0.7, -5, 4) }},
	{"clip", 0, 0, func(dst, x []float32, _ int) { Clip(dst, x, 0.2) }},
	{"sigmoid", 4e-7, 0, func(dst, x []float32, _ int) { Sigmoid(dst, x, 0.7) }},
	{"steep sigmoid", 4e-7, 0, func(dst, x []float32, _ int) { Sigmoid(dst, x, math.MaxFloat32) }},
	{"tanh", 4e-7, 0, func(dst, x []float32, _ int) { Tanh(dst, x, 0.3) }},
	{"flat tanh", 4e-7, 0, func(dst, x []float32, _ int) { Tanh(dst, x, 1e-9) }},
	{"steep tanh", 0, 0, func(dst, x []float32, _ int) { Tanh(dst, x, math.MaxFloat32) }},
	{"exp", 4e-7, 0, func(dst, x []float32, _ int) { Exp(dst, x, -22, -30) }},
	{"normal", 0, 1e-4, func(dst, _ []float32, first int) { AddNormal(dst, 1, 0x123456789abcdef, first) }},
}

func TestFlowKernelsMatchAndIgnoreTheSplit(t *testing.T) {
	const n = 3000
	x, start := flowValues[float32](1, n, 10), flowValues[float32](2, n, 10)
	for _, c := range flowCases {
		t.Run(c.name, func(t *testing.T) {
			flowResults(t, c.relative, c.absolute, func() []float32 {
				whole, pieces := slices.Clone(start), slices.Clone(start)
				c.apply(whole, x, 0)
				for at, size := 0, 0; at < n; at, size = at+size, size+1 {
					end := min(at+size, n)
					c.apply(pieces[at:end], x[at:], at)
					require.Equal(t, start[end:], pieces[end:], "wrote past the end")
				}
				require.Equal(t, whole, pieces)
				return whole
			})
		})
	}
}

func TestFlowReductions(t *testing.T) {
	x := flowValues[float32](3, 70, 1)
	Mix(x, 1, x, 0, x, -2)
	flowResults(t, 1e-6, 0, func() (results []float32) {
		for n := 1; n < len(x); n++ {
			results = append(results, Sum(x[:n]), Max(x[:n]), Integrate(slices.Clone(x[:n]), x, 0.5, 0, -9, 9))
			for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
				h := slices.Clone(x)
				h[n/2] = float32(bad)
				require.False(t, Integrate(make([]float32, n), h, 1, 0, float32(math.Inf(-1)), 9) <= math.MaxFloat32)
			}
		}
		return results
	})
}

func TestKernelsOnRowsEqualThoseOnEachRow(t *testing.T) {
	for columns := 1; columns < 40; columns++ {
		rows := 1 + columns%5
		x := NewMatrix(flowValues[float32](1, rows*(columns+3), 9), columns+3).Part(0, rows, 1, columns)
		y, c := flowValues[float32](2, columns, 9), flowValues[float32](3, rows, 9)
		flowResults(t, 0, 1e-4, func() []float32 {
			got, want := flowValues[float32](4, (rows+1)*(columns+2), 9), flowValues[float32](4, (rows+1)*(columns+2), 9)
			MixRows(NewMatrix(got, columns+2).Part(0, rows, 1, columns), 0.3, x, -1.7, Repeat(y, rows), c)
			SumRows(got[len(got)-min(rows, columns):], x)
			for i := range rows {
				Mix(want[i*(columns+2)+1:][:columns], 0.3, x.Row(i), -1.7, y, c[i])
			}
			for i := range min(rows, columns) {
				want[len(want)-min(rows, columns)+i] = Sum(x.Row(i))
			}
			require.Equal(t, want, got)
			return got
		})
	}
}

func TestAddNormalIsNormalAndIndependent(t *testing.T) {
	const n = 1 << 19
	key := random.New(1, random.Noise)
	x, y := make([]float32, n), make([]float32, n)
	AddNormal(x, 1, key.With(0), 0)
	AddNormal(y, 1, key.With(1), 0)
	var mean, variance, fourth, neighbours, steps, tail float64
	for i := range n {
		z := float64(x[i])
		mean, variance, fourth = mean+z/n, variance+z*z/n, fourth+z*z*z*z/n
		neighbours, steps = neighbours+z*float64(x[(i+1)%n])/n, steps+z*float64(y[i])/n
		if z > 3 {
			tail += 1.0 / n
		}
	}
	require.InDeltaSlice(t, []float64{0, 1, 0, 0}, []float64{mean, variance, neighbours, steps}, 0.006)
	require.InDelta(t, 3, fourth, 0.05)
	require.InDelta(t, 0.00135, tail, 0.0002)
	require.InDeltaSlice(t, []float32{-0.08006, 0.10552, 1.70949}, x[:3], 1e-4, "published seeds depend on these")
}

func testMulAdd[W Weight](t *testing.T) {
	for _, shape := range [][3]int{
		{1, 1, 1}, {1, 21, 37}, {2, 16, 32}, {5, 3, 9}, {6, 10, 64}, {7, 9, 57}, {13, 20, 100}, {8, 270, 600}, {70, 130, 1030},
		{12, 4, 1}, {21, 7, 18}, {43, 3, 35}, {43, 13, 83},
	} {
		m, k, n := shape[0], shape[1], shape[2]
		a := NewMatrix(flowValues[float32](4, m*(k+2), 1), k+2).Part(0, m, 1, k)
		b := NewMatrix(flowValues[W](5, k*(n+3), 100), n+3).Part(0, k, 2, n)
		flowResults(t, 0, 2e-3, func() []float32 {
			whole, pieces := flowValues[float32](6, (m+1)*(n+5), 1), flowValues[float32](6, (m+1)*(n+5), 1)
			MulAdd(NewMatrix(whole, n+5).Part(0, m, 1, n), a, b)
			for i := range m {
				for _, span := range [][2]int{{0, n / 3}, {n / 3, n - n/3}} {
					c := NewMatrix(pieces, n+5).Part(i, 1, 1+span[0], span[1])
					MulAdd(c, a.Part(i, 1, 0, k/2), b.Part(0, k/2, span[0], span[1]))
					MulAdd(c, a.Part(i, 1, k/2, k-k/2), b.Part(k/2, k-k/2, span[0], span[1]))
				}
			}
			require.Equal(t, whole, pieces, shape)
			return whole
		})
	}
}

func TestMulAdd(t *testing.T) {
	c := NewMatrix([]float32{1, 1}, 2)
	MulAdd(c, NewMatrix([]float32{2, 3}, 2), NewMatrix([]int8{1, -1, 10, 20}, 2))
	require.Equal(t, []float32{33, 59}, c.Data)
	t.Run("int8", testMulAdd[int8])
	t.Run("int16", testMulAdd[int16])
	t.Run("int32", testMulAdd[int32])
	t.Run("float32", testMulAdd[float32])
	t.Run("float64", testMulAdd[float64])
}

func TestSignsGiveTheBitsOfInt8(t *testing.T) {
	const depth, columns = 43, 64*3 + 16 + 5
	weights := flowValues[int8](7, depth*columns, 1.9)
	for _, scale := range []float64{1, 7.99, 9, 1e30, 1e-40} {
		for runs := 1; runs <= 3; runs++ {
			a := NewMatrix(flowValues[float32](8, runs*depth, scale), depth)
			flowResults(t, 0, 1e-4*scale, func() []float32 {
				got, want := NewMatrix(flowValues[float32](9, runs*columns, scale), columns), NewMatrix(flowValues[float32](9, runs*columns, scale), columns)
				MulAdd(got, a, NewMatrix(raw.As[Sign](raw.Bytes(weights)), columns))
				MulAdd(want, a, NewMatrix(weights, columns))
				require.Equal(t, raw.Bytes(want.Data), raw.Bytes(got.Data), "scale %g, %d runs", scale, runs)
				return got.Data
			})
		}
	}
}

// avo hands out registers 16 to 31 when it runs short, and the assembler then encodes for AVX-512 without a word.
func TestFlowAVX2KeepsToItsRegisters(t *testing.T) {
	assembly, err := os.ReadFile("flow_amd64.s")
	require.NoError(t, err)
	for function := range strings.SplitSeq(string(assembly), "// func ") {
		if name, _, _ := strings.Cut(function, "("); strings.HasSuffix(name, "AVX2") {
			require.NotRegexp(t, `\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b|Requires:.*AVX512`, function, name)
		}
	}
}

func benchmarkFlow(b *testing.B, name string, elements int, work func()) {
	defer func(was Level) { level = was }(level)
	for _, level = range supported {
		b.Run(fmt.Sprint(name, "/", level), func(b *testing.B) {
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(elements)*float64(b.N)/float64(b.Elapsed()), "elements/ns")
		})
	}
}

func BenchmarkFlow(b *testing.B) {
	x, dst := flowValues[float32](1, 4096, 1), raw.Make[float32](4096)
	for _, c := range flowCases {
		benchmarkFlow(b, c.name, len(x), func() { c.apply(dst, x, 0) })
	}
}

func benchmarkMulAdd[W Weight](b *testing.B, m, k, n int) {
	c, a := NewMatrix(raw.Make[float32](m*n), n), NewMatrix(flowValues[float32](1, m*k, 1), k)
	w := NewMatrix(flowValues[W](2, k*n, 1.9), n)
	benchmarkFlow(b, fmt.Sprintf("%T/%dx%dx%d", W(0), m, k, n), m*k*n, func() { MulAdd(c, a, w) })
}

func BenchmarkMulAdd(b *testing.B) {
	benchmarkMulAdd[Sign](b, 1, 8192, 8192)
	benchmarkMulAdd[int8](b, 1, 8192, 8192)
	benchmarkMulAdd[float32](b, 1, 8192, 8192)
	benchmarkMulAdd[float32](b, 64, 8192, 8192)
	benchmarkMulAdd[float32](b, 100, 100, 100)
}
