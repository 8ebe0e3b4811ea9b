package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

const (
	wantedTicks = 6
	headroom    = 0.04  // of the data's range, left free at each end
	flatRange   = 1e-12 // of the values' size: a narrower range is rounding, and is drawn as constant
	tiniest     = 1e-290
)

// scale maps data onto 0 to 1. It works on coordinates, which are logarithms or eighths of the values, so that no range
// of finite values overflows. The ticks of gonum/plot panic, loop or repeat their labels on such extreme ranges.
type scale struct {
	log       bool
	low, high float64
}

const linearUnit = 8

func newScale(log bool) *scale { return &scale{log: log, low: math.Inf(1), high: math.Inf(-1)} }

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

func (s *scale) coordinate(value float64) float64 {
	if s.log {
		return math.Log10(value)
	}
	return value / linearUnit
}

// include widens the range to hold the values.
func (s *scale) include(values ...float64) {
	for _, value := range values {
		if c := s.coordinate(value); finite(c) {
			s.low, s.high = min(s.low, c), max(s.high, c)
		}
	}
}

// settle makes the range proper, once all is included, and adds a share of it at each end.
func (s *scale) settle(share float64) {
	if s.low > s.high {
		s.include(0, 1)
	}
	size := max(math.Abs(s.low), math.Abs(s.high))
	room := share * (s.high - s.low)
	switch {
	case s.log && s.high-s.low < 1e-9:
		room = 0.6
	case size < tiniest:
		room = s.coordinate(1)
	case s.high-s.low <= flatRange*size:
		room = size / 10
	}
	s.low, s.high = s.low-room, s.high+room
}

// place is 0 to 1 for a value in the range, and not finite for one that cannot be drawn.
func (s *scale) place(value float64) float64 {
	return (s.coordinate(value) - s.low) / (s.high - s.low)
}

// value is the inverse of place.
func (s *scale) value(place float64) float64 {
	c := s.low + place*(s.high-s.low)
	if s.log {
		return math.Pow(10, c)
	}
	return c * linearUnit
}

// ticks returns round values: powers of ten on a wide log axis, and otherwise multiples of a step.
func (s *scale) ticks() plot.ConstantTicks {
	if s.log && s.high-s.low >= 1 {
		return s.decades()
	}
	low, high := s.low, s.high
	if s.log {
		low, high = s.value(0)/linearUnit, min(s.value(1), math.MaxFloat64)/linearUnit
	}
	ticks := s.multiples(low, high, wantedTicks)
	if len(ticks) > 3 && len(ticks[1].Label)+len(ticks[2].Label) > 18 {
		return s.multiples(low, high, wantedTicks/2)
	}
	return ticks
}

// multiples returns about count ticks between two linear coordinates.
func (s *scale) multiples(low, high, count float64) (ticks plot.ConstantTicks) {
	factor, exponent := roundStep(max(tiniest, (high-low)/count*linearUnit))
	step := float64(factor) * math.Pow10(exponent) / linearUnit
	for i := math.Ceil(low/step - 1e-9); i <= high/step+1e-9; i++ {
		ticks = s.appendTick(ticks, int64(i)*factor, exponent)
	}
	return ticks
}

func (s *scale) decades() (ticks plot.ConstantTicks) {
	stride := int(math.Ceil((s.high - s.low) / (wantedTicks + 2)))
	for exponent := int(math.Floor(s.low)); exponent <= int(math.Ceil(s.high)); exponent++ {
		if exponent%stride == 0 {
			ticks = s.appendTick(ticks, 1, exponent)
		}
		if s.high-s.low < 3 {
			ticks = s.appendTick(s.appendTick(ticks, 2, exponent), 5, exponent)
		}
	}
	return ticks
}

// appendTick adds a tick at digits * 10^exponent, if that is in range. Parsing gives the float whose shortest form is
// that decimal, which multiplying would not.
func (s *scale) appendTick(ticks plot.ConstantTicks, digits int64, exponent int) plot.ConstantTicks {
	value, err := strconv.ParseFloat(strconv.FormatInt(digits, 10)+"e"+strconv.Itoa(exponent), 64)
	if place := s.place(value); err == nil && place >= -1e-9 && place <= 1+1e-9 {
		return append(ticks, plot.Tick{Value: min(max(place, 0), 1), Label: number(value)})
	}
	return ticks
}

// roundStep returns the step of 1, 2, 5 or 10 times a power of ten that is nearest to the given one.
func roundStep(step float64) (factor int64, exponent int) {
	exponent = int(math.Floor(math.Log10(step)))
	switch lead := step / math.Pow10(exponent); {
	case lead < 1.5:
		return 1, exponent
	case lead < 3.2:
		return 2, exponent
	case lead < 7:
		return 5, exponent
	default:
		return 10, exponent
	}
}

// number spells a value with as many digits as it needs. Whole numbers below ten million are in full.
func number(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e7 {
		return strconv.Itoa(int(value))
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}
