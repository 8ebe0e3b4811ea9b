package weights

import "runtime"

const (
	blockValues = 1 << 15 // a block ends with the row that brings it to so many, counting one more for each row
	mostBlocks  = 16      // that are held at once
)

// block is copies of consecutive rows, on their way through a goroutine.
type block struct {
	rows    []Row
	columns []uint32
	values  []float64
	done    chan any // gets what the goroutine panicked with, or nil; is nil before the start
}

func (b *block) add(row Row) {
	if b.values == nil {
		b.values = make([]float64, 0, blockValues+len(row.Values))
	}
	if row.Columns != nil {
		b.columns = append(b.columns, row.Columns...)
		row.Columns = b.columns[len(b.columns)-len(row.Columns):]
	}
	b.values = append(b.values, row.Values...)
	row.Values = b.values[len(b.values)-len(row.Values):]
	b.rows = append(b.rows, row)
}

func (b *block) start(change func(Row)) {
	b.done = make(chan any, 1)
	go func() {
		defer func() { b.done <- recover() }()
		for _, row := range b.rows {
			change(row)
		}
	}()
}

// finish gives the rows of a block that was started, and empties it.
func (b *block) finish(yield func(Row) error) error {
	if b.done == nil {
		return nil
	}
	if fault := <-b.done; fault != nil {
		panic(fault) // in the caller's goroutine, where it ends only that call
	}
	for _, row := range b.rows {
		if err := yield(row); err != nil {
			return err
		}
	}
	*b = block{rows: b.rows[:0], columns: b.columns[:0], values: b.values[:0]}
	return nil
}

// changed is a source whose values have been through change, which is called for several rows at once. Rows are read
// and given in order, in the caller's goroutine, while those in between are changed in others.
func changed(source Source, change func(Row)) Source {
	return func(yield func(Row) error) error {
		ring, at := make([]block, min(4*runtime.GOMAXPROCS(0), mostBlocks)), 0
		for k := range ring {
			ring[k].columns = []uint32{} // an empty sparse row's columns are not nil
		}
		err := source(func(row Row) error {
			b := &ring[at]
			if b.add(row); len(b.values)+len(b.rows) < blockValues {
				return nil
			}
			b.start(change)
			at = (at + 1) % len(ring)
			return ring[at].finish(yield)
		})
		if err == nil {
			ring[at].start(change)
		}
		for k := 1; k <= len(ring) && err == nil; k++ {
			err = ring[(at+k)%len(ring)].finish(yield)
		}
		return err
	}
}
