package kernel

import (
	"math"

	"github.com/hopnet-project/hopnet/internal/random"
)

// The float32 kernels give an element the same arithmetic wherever it falls in a slice, so a result does not depend on
// how the neurons are split. The AVX2 and AVX-512 forms agree bit for bit; the portable ones may round differently.
// In each, the first slice sets the length, and may be one of the others.

// flowForms is one level's forms of the float32 kernels on vectors.
type flowForms struct {
	mix       func(dst, x, y []float32, a, b, c float32)
	mul       func(dst, x, y []float32)
	integrate func(u, h []float32, dt, decay, low, high float32) float32
	clip      func(v, u []float32, gain float32)
	sigmoid   func(v, u []float32, gain float32)
	tanh      func(v, u []float32, gain float32)
	exp       func(dst, x []float32, shift, floor float32)
	addNormal func(dst []float32, sigma float32, low, high, first uint32)
	sum       func(x []float32) float32
	max       func(x []float32) float32
}

// Mix sets dst = a x + b y + c.
func Mix(dst []float32, a float32, x []float32, b float32, y []float32, c float32) {
	flow().mix(dst, x[:len(dst)], y[:len(dst)], a, b, c)
}

// Mul sets dst = x y.
func Mul(dst, x, y []float32) { flow().mul(dst, x[:len(dst)], y[:len(dst)]) }

// Integrate sets u += dt (h - decay u), kept within low and high. It returns the largest |u|, or NaN if there is one.
func Integrate(u, h []float32, dt, decay, low, high float32) float32 {
	return flow().integrate(u, h[:len(u)], dt, decay, low, high)
}

// Clip sets v = gain u, kept within -1 and 1.
func Clip(v, u []float32, gain float32) { flow().clip(v, u[:len(v)], gain) }

// Sigmoid sets v = (1 + tanh(gain u)) / 2. It stays above 1e-27, because subnormal numbers are slow.
func Sigmoid(v, u []float32, gain float32) { flow().sigmoid(v, u[:len(v)], gain) }

// Tanh sets v = tanh(gain u). It is exactly odd.
func Tanh(v, u []float32, gain float32) { flow().tanh(v, u[:len(v)], gain) }

// Exp sets dst = exp(max(x + shift, floor)). Exponents must lie within -80 and 80.
func Exp(dst, x []float32, shift, floor float32) { flow().exp(dst, x[:len(dst)], shift, floor) }

// AddNormal adds to dst[i] sigma times the key's normal number first+i. These are not the numbers of Key.Normal: they
// come from 32 bits each, by the inverse distribution function to within 1e-4.
func AddNormal(dst []float32, sigma float32, key random.Key, first int) {
	flow().addNormal(dst, sigma, uint32(key), uint32(key>>32), uint32(first))
}

// Sum adds x up, in an order that depends on its length alone.
func Sum(x []float32) float32 { return flow().sum(x) }

// Max is the largest of x, which holds no NaN.
func Max(x []float32) float32 { return flow().max(x) }

// saturation bounds the exponent in the activations.
const saturation = 60

var portableFlow = flowForms{
	mix: func(dst, x, y []float32, a, b, c float32) {
		for i := range dst {
			dst[i] = a*x[i] + (b*y[i] + c)
		}
	},
	mul: func(dst, x, y []float32) {
		for i := range dst {
			dst[i] = x[i] * y[i]
		}
	},
	integrate: func(u, h []float32, dt, decay, low, high float32) (largest float32) {
		for i := range u {
			u[i] = min(max(u[i]+dt*(h[i]-decay*u[i]), low), high)
			largest = max(largest, u[i], -u[i])
		}
		return largest
	},
	clip: func(v, u []float32, gain float32) {
		for i := range v {
			v[i] = min(max(gain*u[i], -1), 1)
		}
	},
	sigmoid: func(v, u []float32, gain float32) {
		for i := range v {
			v[i] = float32(1 / (1 + math.Exp(float64(min(-2*(gain*u[i]), saturation)))))
		}
	},
	tanh: func(v, u []float32, gain float32) {
		for i := range v {
			v[i] = float32(math.Tanh(float64(gain * u[i])))
		}
	},
	exp: func(dst, x []float32, shift, floor float32) {
		for i := range dst {
			dst[i] = float32(math.Exp(float64(max(x[i]+shift, floor))))
		}
	},
	addNormal: func(dst []float32, sigma float32, low, high, first uint32) {
		for i := range dst {
			// MurmurHash3's finaliser of a Weyl sequence, with half of the key put in at each round.
			x := (first+uint32(i))*0x9e3779b9 + low
			x = (x^x>>16)*0x85ebca6b + high
			x = (x ^ x>>13) * 0xc2b2ae35
			x ^= x >> 16
			size := math.Sqrt2 * math.Erfcinv(float64(x>>1|1)/(1<<31))
			dst[i] += sigma * float32(size*float64(1-2*int(x&1)))
		}
	},
	sum: func(x []float32) float32 {
		total := 0.0
		for _, value := range x {
			total += float64(value)
		}
		return float32(total)
	},
	max: func(x []float32) float32 {
		largest := float32(math.Inf(-1))
		for _, value := range x {
			largest = max(largest, value)
		}
		return largest
	},
}
