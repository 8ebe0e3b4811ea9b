package partition

// stretch is a part of a window: up to a tile of own neurons, all different, and the others' proposals among them.
type stretch struct {
	count           int
	neurons, places [tileSize]uint32
	proposals       [tileSize]proposal // for those neurons
	others          []other
	holds           []bool // for each own neuron; all false between calls
}

// other is another partition's proposal.
type other struct {
	at     int // its place in the window
	before int // the own neurons of the stretch that come first
}

// gather takes the stretch that starts at the order's first doubt, and returns where it ends.
func (s *stretch) gather(o *order, own extent) (end int) {
	count, first, window := 0, uint32(own.first), o.window
	for end = o.from; end < len(window) && count < tileSize; end++ {
		i := window[end] - first
		s.neurons[count], s.places[count] = i, o.first+uint32(end)
		if i < uint32(own.count) { // compiled without a branch, which would often be mispredicted
			count++
		}
	}
	for k, i := range s.neurons[:count] {
		if s.holds[i] {
			count, end = k, int(s.places[k]-o.first)
			break
		}
		s.holds[i] = true
	}
	for k, i := range s.neurons[:count] {
		s.holds[i], s.proposals[k] = false, o.proposals[s.places[k]-o.first]
	}
	s.count, s.others = count, s.others[:0]
	before := 0
	for at := range o.proposed(o.from) {
		if at >= end {
			break
		}
		if !own.owns(int(window[at])) {
			for before < count && s.places[before] < o.first+uint32(at) {
				before++
			}
			s.others = append(s.others, other{at, before})
		}
	}
	return end
}

// decide works out the proposals in the stale lanes. Another partition's flip cuts a visit in two, so unless the lanes
// share that visit's cost, each lane that has such a flip goes by itself.
func (s *stretch) decide(o *order, d *discrete) {
	var flipped, amended uint64
	for _, x := range s.others {
		flipped, amended = flipped|o.proposals[x.at].lanes, amended|o.proposals[x.at].amended
	}
	lanes, alone := o.stale|amended, uint64(0)
	if !d.view.sharesVisits() {
		alone = lanes & (flipped | amended)
	}
	s.walk(o, d, lanes&^alone)
	for lane := range each(alone) {
		s.walk(o, d, 1<<lane)
	}
	for _, x := range s.others {
		o.proposals[x.at].amended = 0
	}
	o.stale = lanes
}

// walk takes the stretch in order in some lanes, each of which is stale already or becomes so at an amendment.
func (s *stretch) walk(o *order, d *discrete, lanes uint64) {
	stale, done := o.stale&lanes, 0
	for _, x := range s.others {
		p := &o.proposals[x.at]
		if p.amended&lanes&^stale|p.lanes&stale == 0 {
			continue
		}
		s.visit(d, done, x.before, stale)
		if stale, done = stale|p.amended&lanes, x.before; p.lanes&stale != 0 {
			d.view.turn(flip{o.window[x.at], p.lanes & stale, p.on & stale}, o.passport(x.at))
		}
	}
	s.visit(d, done, s.count, stale)
}

func (s *stretch) visit(d *discrete, from, to int, lanes uint64) {
	if from == to || lanes == 0 {
		return
	}
	changed := d.changed[:to-from]
	d.visit(s.neurons[from:to], s.places[from:to], lanes, turned, changed)
	state := d.view.state()
	for k, flipped := range changed {
		p := &s.proposals[from+k]
		p.lanes, p.on = p.lanes&^lanes|flipped, p.on&^lanes|flipped&state[s.neurons[from+k]]
	}
}

// differing has a bit for each own neuron whose proposal is no longer the order's.
func (s *stretch) differing(o *order) (found uint64) {
	for k, now := range s.proposals[:s.count] {
		var bit uint64
		if o.proposals[s.places[k]-o.first].differs(now.lanes, now.on) != 0 {
			bit = 1
		}
		found |= bit << k
	}
	return found
}
