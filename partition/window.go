package partition

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/random"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// givenPlace is the place of the first neuron of a given order.
const givenPlace = 1 << 31

// Each exchange makes a window's doubtful flips again, so a long window saves rounds and wastes work. One that takes
// more than fewExchanges is followed by one that should hold about windowFlips, whose work takes about as long as a round.
const (
	fewExchanges   = 4
	windowFlips    = 2048
	shortestWindow = 32
)

// windows is the schedules that update one neuron at a time in any order. The token covers a window of the order, which
// the partitions negotiate and then commit.
type windows struct {
	negotiation
	size, largest int // of the window of each order
	adapts        bool
}

func newWindows(d *discrete) *windows {
	w := &windows{negotiation: newNegotiation(d)}
	for lane, repeat := range d.job.Repeats {
		at := slices.IndexFunc(w.orders, func(o *order) bool { return o.repeat == repeat })
		if at < 0 {
			at, w.orders = len(w.orders), append(w.orders, &order{repeat: repeat})
		}
		w.orders[at].lanes |= 1 << lane
	}
	w.largest = max(min(layout.WindowPlaces, layout.WindowBytes/(8*w.passportWords+1))/len(w.orders), 1)
	if d.link.Parts == 1 {
		w.largest = min(w.largest, 16*tileSize) // nothing is gained by more, and this stays in the cache
	}
	w.size, w.adapts = w.largest, d.link.Parts > 1 && d.settings.Window == 0
	if d.settings.Window > 0 {
		w.size = min(w.size, int(d.settings.Window))
	} else if runs := len(d.job.Runs); w.adapts && runs > 1 { // from a random start, half of the neurons flip
		w.size = min(w.size, 2*windowFlips/runs)
	}
	return w
}

// visitGiven updates the given neurons in all runs.
func (w *windows) visitGiven(neurons []uint32) {
	w.orders = []*order{{lanes: w.live, neurons: neurons}}
	w.visitOrders(len(neurons), givenPlace)
}

// sweep draws each order from the seed, the repeat and the sweep, so that a probe's result does not depend on its batch.
func (w *windows) sweep() [][]uint64 {
	w.orders = slices.DeleteFunc(w.orders, func(o *order) bool { return o.lanes&w.live == 0 })
	for _, o := range w.orders {
		if o.neurons == nil {
			o.neurons = make([]uint32, w.neurons)
		}
		key := random.New(w.settings.Seed, random.Order).With(int(o.repeat)).With(w.current)
		if w.kind == pb.Schedule_SCHEDULE_SHUFFLED {
			key.Shuffle(o.neurons)
			continue
		}
		for place := range o.neurons {
			o.neurons[place] = uint32(key.Below(uint64(place), len(o.neurons)))
		}
	}
	w.visitOrders(w.neurons, 0)
	return talliesOf(w.link.Exchange(nil, w.judge.tally()))
}

func talliesOf(markers []*pb.Delta) [][]uint64 {
	tallies := make([][]uint64, len(markers))
	for p, marker := range markers {
		tallies[p] = marker.Tally
	}
	return tallies
}

func (w *windows) visitOrders(length int, firstPlace uint32) {
	for start := 0; start < length; {
		size := min(w.size, length-start)
		for _, o := range w.orders {
			o.cover(start, size, firstPlace, w.live)
		}
		exchanges, amendments := w.negotiate(size)
		for _, o := range w.orders {
			for at := range o.proposed(0) {
				if p := o.proposals[at]; p.lanes != 0 && w.owns(int(o.window[at])) {
					w.countFlip(flip{o.window[at], p.lanes, p.on}, o.first+uint32(at))
				}
			}
		}
		if start += size; w.adapts {
			w.adapt(size, exchanges, amendments)
		}
	}
}

// adapt chooses the next size from what the last window took, on which all partitions agree.
func (w *windows) adapt(size, exchanges, amendments int) {
	next := 8 * w.size
	if exchanges > fewExchanges {
		next = min(next, max(int(int64(size)*windowFlips/int64(amendments)), shortestWindow))
	}
	w.size = min(next, w.largest)
}
