package partition

import "github.com/hopnet-project/hopnet/internal/round"

// serial is the sequential schedule. The token's holder sweeps its whole range and passes the token on. The others
// apply the holders' deltas in turn, so each holder has seen every earlier flip before it starts.
type serial struct {
	*discrete
	span []uint64
	// since[t] is the lanes that flipped in the last sweep, in tile t or anywhere after it. In any other lane that has
	// not flipped in this sweep, the tile would find just what it found a sweep ago.
	since []uint64
}

func newSerial(d *discrete) *serial {
	s := &serial{d, make([]uint64, min(d.count, d.view.deltaSpan())), make([]uint64, (d.count+tileSize-1)/tileSize)}
	s.spread(d.live)
	return s
}

func (s *serial) sweep() [][]uint64 {
	tallies := make([][]uint64, s.link.Parts)
	var before, after uint64 // the lanes that other partitions flipped
	if s.hot() {
		after = s.live
	}
	for p := range tallies {
		switch {
		case p < s.link.Index:
			tallies[p] = s.absorb(p, round.ForToken, s.view.apply)
			before |= tallies[p][tallyMoved]
		case p > s.link.Index:
			tallies[p] = s.absorb(p, round.ForToken, s.view.apply)
			after |= tallies[p][tallyMoved]
		default:
			tallies[p] = s.takeTurn(before)
		}
	}
	s.spread(after)
	return tallies
}

func (s *serial) takeTurn(before uint64) []uint64 {
	s.link.Hold()
	lanes := func(i int) uint64 { return s.live & (before | s.moved | s.since[i/tileSize]) }
	flipped := func(i int, moved uint64) { s.since[i/tileSize] = moved }
	return s.stream(func(first, n int) []uint64 {
		s.sweepRange(first, s.span[:n], lanes, flipped)
		return s.span[:n]
	}, false, s.judge.tally, (s.link.Index+1)%s.link.Parts)
}

// spread adds to each tile's lanes those of the later tiles, and of what came after the last.
func (s *serial) spread(after uint64) {
	for t := len(s.since) - 1; t >= 0; t-- {
		after |= s.since[t]
		s.since[t] = after
	}
}
