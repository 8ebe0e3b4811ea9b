package partition

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/raw"
)

// negotiation settles a window. Each partition works through its own neurons of it, taking the others' proposals as
// true at their places, and sends what changed in its own, until no proposal changes. Each decision depends only on
// earlier places, so that fixed point is what a serial loop finds, and each exchange settles at least one more place.
type negotiation struct {
	*discrete
	passportWords int
	orders        []*order
	stretch       stretch
	writers       []flipWriter // for each peer, the changes of this partition's proposals
	amended       int          // how many those are, counting each lane
	amendments    []amendment
	undone        []flip // by place in the window
}

// order is the runs that visit neurons in one order, and the proposals in its window.
type order struct {
	repeat  uint32
	lanes   uint64
	neurons []uint32 // for each place of the sweep

	window    []uint32 // the part of neurons that the token covers
	first     uint32   // its first place
	proposals []proposal
	passports [][]uint64 // of other partitions' proposals, if the layout has any
	used      []uint64   // a bit for each proposal that may not be zero
	from      int        // the first place that is in doubt
	stale     uint64     // the lanes in which own proposals are being worked out again
}

// proposal is the flip at one place, as the view shows it.
type proposal struct {
	lanes, on uint64
	amended   uint64 // the lanes that a peer has just changed, in which all later proposals are in doubt
}

// amendment is a peer's new proposal.
type amendment struct {
	order *order
	flip  // by place in the window
}

func newNegotiation(d *discrete) negotiation {
	return negotiation{discrete: d, passportWords: len(d.view.passport(0)), stretch: stretch{holds: make([]bool, d.count)}}
}

// cover moves the window, and puts all of it in doubt.
func (o *order) cover(start, size int, firstPlace uint32, live uint64) {
	for at := range o.proposed(0) {
		o.proposals[at] = proposal{}
	}
	if len(o.proposals) < size {
		o.proposals = make([]proposal, size)
	}
	clear(o.passports)
	o.passports, o.used = o.passports[:0], append(o.used[:0], make([]uint64, bitvec.WordCount(size))...)
	o.window, o.first, o.from, o.stale = o.neurons[start:start+size], firstPlace+uint32(start), 0, o.lanes&live
}

// use returns a proposal that may be changed.
func (o *order) use(at int) *proposal {
	o.used[at/64] |= 1 << (at % 64)
	return &o.proposals[at]
}

// proposed yields the places of the proposals that have been used, from one on.
func (o *order) proposed(from int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, skipped := from/64, allLanes(from%64); w < len(o.used); w, skipped = w+1, 0 {
			for k := range each(o.used[w] &^ skipped) {
				if !yield(64*w + k) {
					return
				}
			}
		}
	}
}

func (o *order) passport(at int) []uint64 {
	if len(o.passports) == 0 {
		return nil
	}
	return o.passports[at]
}

// negotiate settles the orders' windows. It returns the number of exchanges, and of all partitions' amendments.
func (n *negotiation) negotiate(size int) (exchanges, amendments int) {
	for {
		amended := n.exchange(size)
		exchanges, amendments = exchanges+1, amendments+amended
		if size == 1 { // the plain token: one place cannot depend on another
			n.proposeAll(size)
		}
		if size == 1 || amended == 0 {
			return exchanges, amendments
		}
	}
}

// exchange sends this partition's amendments, takes the others', and returns how many there are in all.
func (n *negotiation) exchange(size int) (amended int) {
	n.writers, n.amended = slices.Repeat([]flipWriter{newFlipWriter(len(n.job.Runs))}, n.link.Parts), 0
	n.proposeAll(size)
	data, tally := make([][]byte, n.link.Parts), []uint64(nil)
	for p, writer := range n.writers {
		data[p] = writer.data
	}
	if n.amended > 0 {
		tally = []uint64{uint64(n.amended)}
	}
	n.amendments = n.amendments[:0]
	for p, delta := range n.link.Exchange(data, tally) {
		if len(delta.Tally) > 0 {
			amended += int(delta.Tally[0])
		}
		if p != n.link.Index {
			n.readAmendments(delta.Data, size)
		}
	}
	for _, o := range n.orders {
		n.undo(o)
	}
	for _, a := range n.amendments {
		p := &a.order.proposals[a.at]
		p.lanes, p.on = a.lanes, a.on
	}
	return amended
}

// proposeAll works through each window, in each lane from its first doubt on.
func (n *negotiation) proposeAll(size int) {
	for k, o := range n.orders {
		for o.from < size {
			o.from = n.stretch.gather(o, n.extent)
			n.stretch.decide(o, n.discrete)
			n.amend(o, k*size)
		}
		o.stale = 0
	}
}

// amend takes over the stretch's proposals, and tells the peers that heed a neuron if its own has changed. A new flip
// goes with its passport.
func (n *negotiation) amend(o *order, offset int) {
	s := &n.stretch
	for k := range each(s.differing(o)) {
		at, i, now := int(s.places[k]-o.first), int(s.neurons[k]), s.proposals[k]
		p, heeded := o.use(at), false
		for peer := range n.link.Peers {
			if n.view.heeds(peer, i) {
				writer := &n.writers[peer]
				if writer.write(flip{uint32(offset + at), now.lanes, now.on}); p.lanes == 0 {
					writer.data = append(writer.data, raw.Bytes(n.view.passport(i))...)
				}
				heeded = true
			}
		}
		if heeded {
			n.amended += bits.OnesCount64(p.differs(now.lanes, now.on))
		}
		*p = now
	}
}

// differs is the lanes in which another flip at the same place is not this one.
func (p *proposal) differs(lanes, on uint64) uint64 { return (p.lanes ^ lanes) | (p.on ^ on) }

// readAmendments notes a peer's amendments, and marks what they put in doubt.
func (n *negotiation) readAmendments(data []byte, size int) {
	for r := newFlipReader(data, len(n.job.Runs)); r.more(); {
		f := r.read()
		o := n.orders[f.at/uint32(size)]
		f.at %= uint32(size)
		p := o.use(int(f.at))
		if p.lanes == 0 && n.passportWords > 0 {
			o.passports = slices.Grow(o.passports, size-len(o.passports))[:size]
			o.passports[f.at] = raw.As[uint64](r.take(8 * n.passportWords))
		}
		p.amended, o.from = p.differs(f.lanes, f.on), min(o.from, int(f.at))
		n.amendments = append(n.amendments, amendment{o, f})
	}
}

// undo takes the flips that are in doubt back out of the view, last first.
func (n *negotiation) undo(o *order) {
	var doubted uint64
	n.undone = n.undone[:0]
	for at := range o.proposed(o.from) {
		p := &o.proposals[at]
		if doubted |= p.amended; p.lanes&doubted != 0 {
			n.undone = append(n.undone, flip{uint32(at), p.lanes & doubted, p.lanes & doubted &^ p.on})
		}
	}
	for _, f := range slices.Backward(n.undone) {
		n.view.turn(flip{o.window[f.at], f.lanes, f.on}, o.passport(int(f.at)))
	}
}
