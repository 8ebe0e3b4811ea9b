package partition

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// givenPlace is the place of the first neuron of a given order.
const givenPlace = 1 << 31

// windows is the schedules that update one neuron at a time in any order. The token covers a window of the order. Each
// partition works through its own neurons of it, taking the others' proposals as true at their places, and sends what
// changed in its own. When no proposal changes, the window is committed. Each decision depends only on earlier places,
// so that fixed point is what a serial loop finds, and each exchange settles at least one more place.
type windows struct {
	*discrete
	size          int
	passportWords int
	orders        []*order
	inTile        []bool // the own neurons of the tile that is being gathered
	tileLength    int
	writers       []flipWriter // for each peer, the changes of this partition's proposals
	amended       bool         // whether there are any
	undone        []flip       // by place in the window
}

// order is the runs that visit neurons in one order, and the proposals in its window.
type order struct {
	repeat  uint32
	lanes   uint64
	neurons []uint32 // for each place of the sweep
	offset  int      // of this order's window among the batch's

	window    []uint32 // the part of neurons that the token covers
	first     uint32   // its first place
	proposals []proposal
	from      int    // the first proposal that is amended
	stale     uint64 // the lanes in which own proposals are being worked out again
}

// proposal is the flip at one place, as the view shows it.
type proposal struct {
	lanes, on uint64
	passport  []uint64
	amended   uint64 // the lanes that a peer has just changed, in which all later proposals are in doubt
}

// amendment is a peer's new proposal.
type amendment struct {
	order *order
	at    int
	proposal
}

func newWindows(d *discrete) *windows {
	w := &windows{discrete: d, passportWords: len(d.view.passport(0)), inTile: make([]bool, d.count)}
	for lane, repeat := range d.job.Repeats {
		at := slices.IndexFunc(w.orders, func(o *order) bool { return o.repeat == repeat })
		if at < 0 {
			at, w.orders = len(w.orders), append(w.orders, &order{repeat: repeat})
		}
		w.orders[at].lanes |= 1 << lane
	}
	w.size = max(min(layout.WindowPlaces, layout.WindowBytes/(8*w.passportWords+1))/len(w.orders), 1)
	if d.link.Parts == 1 {
		w.size = min(w.size, 16*tileSize) // nothing is gained by more, and this stays in the cache
	}
	if d.settings.Window > 0 {
		w.size = min(w.size, int(d.settings.Window))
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
	for start := 0; start < length; start += w.size {
		size := min(w.size, length-start)
		for k, o := range w.orders {
			o.window, o.first, o.offset = o.neurons[start:start+size], firstPlace+uint32(start), k*size
			o.proposals = append(o.proposals[:0], make([]proposal, size)...)
			o.proposals[0].amended, o.from = o.lanes&w.live, 0
		}
		for again := true; again; {
			again = w.negotiate(size)
		}
		for _, o := range w.orders {
			for at, p := range o.proposals {
				if p.lanes != 0 && w.owns(int(o.window[at])) {
					w.countFlip(flip{o.window[at], p.lanes, p.on}, o.first+uint32(at))
				}
			}
		}
	}
}

// negotiate makes one exchange of proposals, and reports whether another is needed.
func (w *windows) negotiate(size int) bool {
	w.writers, w.amended = slices.Repeat([]flipWriter{newFlipWriter(len(w.job.Runs))}, w.link.Parts), false
	for _, o := range w.orders {
		w.propose(o)
	}
	data, tally := make([][]byte, w.link.Parts), []uint64(nil)
	for p, writer := range w.writers {
		data[p] = writer.data
	}
	if w.amended {
		tally = []uint64{1}
	}
	received := w.link.Exchange(data, tally)
	var amendments []amendment
	for p := range w.link.Peers {
		amendments = w.readAmendments(amendments, received[p].Data, size)
	}
	for _, o := range w.orders {
		w.undo(o)
	}
	for _, a := range amendments {
		p := &a.order.proposals[a.at]
		p.lanes, p.on, p.passport = a.lanes, a.on, a.passport
	}
	if size == 1 { // the plain token: one place cannot depend on another
		for _, o := range w.orders {
			w.propose(o)
		}
		return false
	}
	return slices.ContainsFunc(received, func(marker *pb.Delta) bool { return len(marker.Tally) > 0 })
}

// propose works through the window, in each lane from its first amendment on.
func (w *windows) propose(o *order) {
	for at := o.from; at < len(o.window); at++ {
		neuron, p := o.window[at], &o.proposals[at]
		if p.amended != 0 {
			w.visitTile(o)
			o.stale, p.amended = o.stale|p.amended, 0
		}
		if i := int(neuron) - w.first; w.owns(int(neuron)) {
			if w.inTile[i] || w.tileLength == tileSize {
				w.visitTile(o)
			}
			w.inTile[i] = true
			w.visited[w.tileLength], w.places[w.tileLength] = uint32(i), o.first+uint32(at)
			w.tileLength++
		} else if p.lanes&o.stale != 0 {
			w.visitTile(o)
			w.view.turn(flip{neuron, p.lanes & o.stale, p.on & o.stale}, p.passport)
		}
	}
	w.visitTile(o)
	o.stale, o.from = 0, len(o.window)
}

// visitTile decides the own neurons that have been gathered, and amends their proposals.
func (w *windows) visitTile(o *order) {
	n := w.tileLength
	if w.tileLength = 0; n == 0 {
		return
	}
	w.visit(n, o.stale, turned, w.changed[:n])
	state := w.view.state()
	for k, i := range w.visited[:n] {
		w.inTile[i] = false
		at := int(w.places[k] - o.first)
		p := &o.proposals[at]
		lanes, on := p.lanes&^o.stale|w.changed[k], p.on&^o.stale|w.changed[k]&state[i]
		if lanes == p.lanes && on == p.on {
			continue
		}
		for peer := range w.link.Peers {
			if w.view.heeds(peer, int(i)) {
				w.amended = true
				writer := &w.writers[peer]
				if writer.write(flip{uint32(o.offset + at), lanes, on}); p.lanes == 0 {
					writer.data = append(writer.data, raw.Bytes(w.view.passport(int(i)))...)
				}
			}
		}
		p.lanes, p.on = lanes, on
	}
}

// readAmendments appends a peer's amendments, and marks what they make stale. A new flip comes with its passport.
func (w *windows) readAmendments(amendments []amendment, data []byte, size int) []amendment {
	for r := newFlipReader(data, len(w.job.Runs)); r.more(); {
		f := r.read()
		o, at := w.orders[int(f.at)/size], int(f.at)%size
		old := o.proposals[at]
		if old.lanes == 0 {
			old.passport = raw.As[uint64](r.take(8 * w.passportWords))
		}
		o.proposals[at].amended, o.from = (old.lanes^f.lanes)|(old.on^f.on), min(o.from, at)
		amendments = append(amendments, amendment{o, at, proposal{lanes: f.lanes, on: f.on, passport: old.passport}})
	}
	return amendments
}

// undo takes the flips that are in doubt back out of the view, last first.
func (w *windows) undo(o *order) {
	var doubted uint64
	w.undone = w.undone[:0]
	for at := o.from; at < len(o.window); at++ {
		p := &o.proposals[at]
		if doubted |= p.amended; p.lanes&doubted != 0 {
			w.undone = append(w.undone, flip{uint32(at), p.lanes & doubted, p.lanes & doubted &^ p.on})
		}
	}
	for _, f := range slices.Backward(w.undone) {
		w.view.turn(flip{o.window[f.at], f.lanes, f.on}, o.proposals[f.at].passport)
	}
}
