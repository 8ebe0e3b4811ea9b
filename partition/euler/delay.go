package euler

import "github.com/hopnet-project/hopnet/internal/random"

// delays shows each class of neurons the past of a run's activations: see layout.Lanes.
type delays struct {
	r       *run
	past    [][]float32 // v after step k is at k modulo the length
	lags    [][]uint16  // by class and own neuron
	scratch []float32
}

func newDelays(r *run) *delays {
	d := &delays{r: r, past: make([][]float32, r.job.Settings.GetDelay()+1), scratch: make([]float32, r.count)}
	for k := range d.past {
		d.past[k] = make([]float32, r.count)
	}
	for class := range r.lanes[1:] {
		key, lags := r.key(random.Jitter).With(class), make([]uint16, r.count)
		for i := range lags {
			lags[i] = uint16(key.Below(uint64(r.first+i), len(d.past)))
		}
		d.lags = append(d.lags, lags)
	}
	return d
}

// publish takes the v after so many steps. Before the start, v was as at the start.
func (d *delays) publish(step int) {
	copy(d.past[step%len(d.past)], d.r.v)
	for class, lags := range d.lags {
		seen := d.r.view.own(d.r.lanes[1+class])
		for i, lag := range lags {
			seen[i] = d.past[max(0, step-int(lag))%len(d.past)][i]
		}
	}
}

// field gives each neuron the field of its class.
func (d *delays) field(h []float32) {
	classes := len(d.lags)
	for i := range min(classes, len(h)) {
		d.r.view.field(d.r.lanes[1+(d.r.first+i)%classes], d.scratch)
		for k := i; k < len(h); k += classes {
			h[k] = d.scratch[k]
		}
	}
}
