package coordinator

import "slices"

// chunker cuts bulk output into pieces that fit a message. It keeps the last piece back, to travel with what the output
// belongs to. It never changes a piece that it has given out.
type chunker[T any] struct {
	size int
	send func(chunk []T) error
	held []T
}

func (c *chunker[T]) add(data []T) error {
	for len(c.held)+len(data) > c.size {
		room := c.size - len(c.held)
		if err := c.send(append(c.rest(), data[:room]...)); err != nil {
			return err
		}
		c.held, data = make([]T, 0, c.size), data[room:]
	}
	c.held = append(c.held, data...)
	return nil
}

// expect makes room for so many more.
func (c *chunker[T]) expect(count int) { c.held = slices.Grow(c.held, min(count, c.size-len(c.held))) }

// rest takes what has not been sent.
func (c *chunker[T]) rest() []T {
	held := c.held
	c.held = nil
	return held
}

// chunkWriter is a chunker as an io.Writer.
type chunkWriter struct{ *chunker[byte] }

func (w chunkWriter) Write(data []byte) (int, error) {
	if err := w.add(data); err != nil {
		return 0, err
	}
	return len(data), nil
}
