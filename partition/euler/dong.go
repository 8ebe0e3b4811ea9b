package euler

import (
	"math"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// recordedNeurons is how many of the first neurons have their weights sampled under Dong's rule.
const recordedNeurons = 32

// adaptiveRows is dense rows that start at zero, with the patterns that will shape them.
type adaptiveRows struct{ patterns *rule.Table }

type adaptiveView struct {
	*denseView[float32]
	patterns *rule.Table
}

func (a adaptiveRows) open(at place, lanes int) view {
	weights := Dense[float32](raw.Make[float32](at.neurons * at.count))
	return adaptiveView{weights.open(at, lanes).(*denseView[float32]), a.patterns}
}

// Learn runs a job with Dong's adapter on the own neurons' patterns, which may be nil. Column i of what it returns
// is the weights into own neuron i.
func Learn(job *pb.EulerJob, bounds []uint32, patterns *rule.Table, link *round.Link) kernel.Matrix[float32] {
	at := newPlace(link, bounds)
	b := newBatch(job, at, Net{Rows: adaptiveRows{patterns}, Divisor: float64(max(1, at.neurons-1))})
	b.loop()
	return b.view.(adaptiveView).weights
}

// dong adapts the own rows: b ds_ij/dt = -s_ij + v_i v_j, and w = clip(h s).
type dong struct {
	fixed
	adaptiveView
	r       *run
	spec    *pb.Dong
	s       kernel.Matrix[float32] // laid out as the weights
	scaled  []float32
	pattern bitvec.Vector
}

func newDong(r *run, spec *pb.Dong) *dong {
	s := kernel.NewMatrix(raw.Make[float32](r.neurons*r.count), r.count)
	return &dong{adaptiveView: r.view.(adaptiveView), r: r, spec: spec, s: s, scaled: make([]float32, r.neurons)}
}

func (d *dong) push(step int, now *pace) {
	if hold := int(d.spec.Hold); d.patterns != nil && step < int(d.spec.Steps) {
		if step%hold == 0 {
			d.pattern = d.patterns.Pattern(step / hold % d.patterns.Patterns)
		}
		for i := range d.r.h {
			if d.pattern.On(i) {
				d.r.h[i] += float32(d.spec.Strength)
			} else {
				d.r.h[i] -= float32(d.spec.Strength)
			}
		}
	}
	// Both factors of v_i v_j carry the root of the rate, so that s_ij and s_ji get the same bits.
	rate, v := float64(now.dt)/d.spec.B, d.v.Row(0)
	kernel.Mix(d.scaled, float32(math.Sqrt(rate)), v, 0, v, 0)
	d.share(d.neurons, 4*d.neurons*d.count, func(from, to int) {
		for j := from; j < to; j++ {
			s := d.s.Row(j)
			kernel.Mix(s, float32(1-rate), s, d.scaled[j], d.scaled[d.first:], 0)
			if own := j - d.first; own >= 0 && own < d.count {
				s[own] = 0
			}
			kernel.Clip(d.weights.Row(j), s, float32(d.spec.H))
		}
	})
}

// reached is w_ij for each recorded own neuron i, and each j below it.
func (d *dong) reached() (weights []float32) {
	for i := d.first; i < min(d.first+d.count, recordedNeurons); i++ {
		for j := range i {
			weights = append(weights, d.weights.Row(j)[i-d.first])
		}
	}
	return weights
}
