package study

import (
	"context"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Phase maps the phases of a Hebbian net in a heat bath. A trial makes a net and starts two replicas from its first
// pattern, each with noise of its own. After every sweep past the burn-in it takes each replica's overlap m with the
// pattern, and their overlap q with each other.
type Phase struct {
	Common
	Neurons             []int
	Loads, Temperatures []float64
	Schedules
	BurnIn, Sweeps int // Sweeps follow the burn-in
}

// coldest stands for a temperature of zero. It is the heat bath's limit: ties go either way, and a run makes all of its
// sweeps.
const coldest = 1e-30

// Study has a point for each schedule, size, load and temperature.
func (s Phase) Study() (study Study) {
	for _, u := range s.all() {
		var largest client.Recall
		for _, neurons := range s.Neurons {
			placement, execution := s.placed(u, neurons)
			for _, load := range s.Loads {
				m := memory{rule: client.Hebb, neurons: neurons, patterns: patternsAt(neurons, load)}
				request := func(seed uint64, temperature float64) client.Recall {
					settings := u.settings(s.BurnIn+s.Sweeps, seed)
					settings.Temperature, settings.Record = max(temperature, coldest), &pb.Record{States: true}
					return client.Recall{Recipe: m.recipe(seed), Stored: true, First: 1, Repeats: 2, Settings: settings, Execution: execution}
				}
				if neurons == slices.Max(s.Neurons) && load == slices.Max(s.Loads) {
					largest = request(s.Seed, 1)
				}
				for _, temperature := range s.Temperatures {
					parameters := slices.Concat(placement, Fields{{"neurons", neurons}, {"load", load}, {"patterns", m.patterns}, {"temperature", temperature}})
					study.points = append(study.points, eachTrial(parameters, s.Trials, func(ctx context.Context, c *client.Client, trial int) (Fields, error) {
						return s.trial(ctx, c, request(s.seed(neurons, m.patterns, trial), temperature))
					}, phaseMeans))
				}
			}
		}
		study.hardest = append(study.hardest, largest)
	}
	return study
}

// moments sums |x|, x^2 and x^4. A pattern's inverse is as deep as the pattern, so signs say nothing.
type moments struct{ count, first, second, fourth float64 }

func (m *moments) add(x float64) {
	square := x * x
	m.count, m.first, m.second, m.fourth = m.count+1, m.first+math.Abs(x), m.second+square, m.fourth+square*square
}

func (m moments) fields(name string) Fields {
	return Fields{{name, m.first / m.count}, {name + "2", m.second / m.count}, {name + "4", m.fourth / m.count}}
}

func (s Phase) trial(ctx context.Context, c *client.Client, request client.Recall) (Fields, error) {
	var (
		pattern client.State
		m, q    moments
		waiting = map[uint32]client.State{} // by sweep, for the other replica
	)
	_, err := c.Watch(ctx, request, client.Watcher{Sample: func(sample client.Sample) error {
		if sample.Sweep == 0 {
			pattern = sample.State
		}
		if int(sample.Sweep) <= s.BurnIn {
			return nil
		}
		m.add(overlap(sample.State, pattern))
		if other, ok := waiting[sample.Sweep]; ok {
			q.add(overlap(sample.State, other))
			delete(waiting, sample.Sweep)
		} else {
			waiting[sample.Sweep] = sample.State
		}
		return nil
	}})
	return slices.Concat(Fields{{"seed", request.Settings.Seed}}, m.fields("overlap"), q.fields("q")), err
}

func phaseMeans(trials sample) Fields {
	return append(trials.means("overlap", "q"), Field{"binder", binder(trials, "overlap")}, Field{"binder_q", binder(trials, "q")})
}

// binder is the cumulant 1 - <x^4> / (3 <x^2>^2), with the moments averaged over sweeps and then over trials: 2/3 if |x|
// is sharp, and 0 if x is normal about zero. Its error is the jackknife's.
func binder(trials sample, name string) Estimate {
	second, fourth, n := trials.mean(name+"2").Value, trials.mean(name+"4").Value, float64(len(trials))
	cumulant := func(second, fourth float64) float64 { return 1 - fourth/(3*second*second) }
	var without sample // each trial in turn
	for _, trial := range trials {
		rest := func(mean float64, name string) float64 { return (n*mean - trial.Number(name)) / (n - 1) }
		without = append(without, Fields{{"binder", cumulant(rest(second, name+"2"), rest(fourth, name+"4"))}})
	}
	return Estimate{cumulant(second, fourth), (n - 1) * without.mean("binder").Error}
}
