package kernel

// Overlaps holds one run's overlaps m_p with the patterns of Hebbian factored rows.
type Overlaps struct {
	m    []int32
	step int32
}

// NewOverlaps returns zero overlaps. step is 2 for bipolar neurons and 1 for binary ones.
func NewOverlaps(patterns, step int) *Overlaps {
	return &Overlaps{make([]int32, patterns), int32(step)}
}

// Set replaces the overlaps.
func (o *Overlaps) Set(m []int32) { copy(o.m, m) }

// Get copies the overlaps out.
func (o *Overlaps) Get(m []int32) { copy(m, o.m) }

// Add is m_p += step*x_p if on, else -=.
func (o *Overlaps) Add(row []uint64, on bool) {
	step := o.step
	if !on {
		step = -step
	}
	for p := range o.m {
		o.m[p] += step * (int32(row[p>>6]>>(p&63)&1)*2 - 1)
	}
}

// Sweep visits up to 64 distinct neurons in order, and returns those that want to change.
func (o *Overlaps) Sweep(rows []uint64, visits []uint32, on uint64, cuts []int64, commit bool) (changed uint64) {
	stride := (len(o.m) + 63) / 64
	for k, i := range visits {
		row, was := rows[int(i)*stride:][:stride], on>>k&1 != 0
		h := -int64(len(o.m)) * (1 - int64(o.step)*int64(^on>>k&1))
		for p, m := range o.m {
			h += int64(m) * (int64(row[p>>6]>>(p&63)&1)*2 - 1)
		}
		if h >= cuts[k] != was {
			changed |= 1 << k
			if commit {
				o.Add(row, !was)
			}
		}
	}
	return changed
}
