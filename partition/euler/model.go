package euler

import (
	"math"

	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/kernel"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// activation is v = f(gain u).
type activation struct {
	apply      func(v, u []float32, gain float32)
	saturation float32                 // past this |gain u|, v is within float32's precision of its end
	integral   func(v float64) float64 // of the inverse of f
}

var activations = [...]activation{
	pb.Activation_ACTIVATION_SIGMOID: {kernel.Sigmoid, 9, func(v float64) float64 { return (xLogX(v) + xLogX(1-v)) / 2 }},
	pb.Activation_ACTIVATION_TANH:    {kernel.Tanh, 9, func(v float64) float64 { return (xLogX(1+v) + xLogX(1-v)) / 2 }},
	pb.Activation_ACTIVATION_CLIP:    {kernel.Clip, 1, func(v float64) float64 { return v * v / 2 }},
}

func xLogX(x float64) float64 {
	if x <= 0 {
		return 0
	}
	return x * math.Log(x)
}

// pace is the coefficients of one step.
type pace struct {
	dt, decay, gain, sigma float32
	steady                 bool // whether a run may come to rest: nothing is going to change
}

// scheduled is the pace after so many steps. The temperature and the gain reach their final values in the last step.
func scheduled(s *pb.EvolveSettings, step int) pace {
	progress := min(1, float64(step)/max(1, float64(s.Steps)-1))
	temperature, gain := s.Temperature, s.Gain
	if s.FinalTemperature != nil {
		temperature += progress * (*s.FinalTemperature - temperature)
	}
	sharpens := s.FinalGain > 0 && s.FinalGain != gain
	if sharpens {
		gain *= math.Pow(s.FinalGain/gain, progress)
	}
	return pace{
		dt: float32(s.Dt), decay: float32(1 / s.Tau), gain: float32(gain),
		sigma:  float32(temperature * math.Sqrt(8/math.Pi)),
		steady: s.GetTolerance() > 0 && !sharpens && s.Temperature == 0 && s.GetFinalTemperature() == 0,
	}
}

// measure sets this partition's share of E = -1/2 v.Wv - bias.v + sum_i integral(v_i) / (gain tau_i), from the view's
// fields in h.
func (r *run) measure(now pace) {
	integral := activations[r.job.Settings.Activation].integral
	group, constant := 1, 0.0
	if g, ok := r.view.(*grid); ok { // No partition ends inside a line, and the fields hold the grid's bias.
		group, constant = g.columns, float64(g.lanes[r.lanes[0]].bias)
	}
	r.energy = exact.Sum{}
	sums := make([]float64, 0, 256)
	for first := 0; first < r.count; first += group {
		sum := 0.0
		for i := first; i < first+group; i++ {
			v := float64(r.v[i])
			sum -= v * (float64(r.scale)*float64(r.h[i]) + constant) / 2
			if r.bias != nil {
				sum -= v * float64(r.bias[i])
			}
			if decay := r.decay(i, now); decay > 0 && r.job.Adapter == nil {
				sum += integral(v) * float64(decay) / float64(now.gain)
			}
		}
		if sums = append(sums, sum); len(sums) == cap(sums) {
			r.energy.AddAll(sums)
			sums = sums[:0]
		}
	}
	r.energy.AddAll(sums)
}
