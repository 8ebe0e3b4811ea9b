package display

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	quietTime    = 500 * time.Millisecond
	redrawPeriod = 100 * time.Millisecond
	defaultWidth = 80
)

// Progress shows how far long work has come. Its methods may be called from any goroutine, and only Close waits for
// the terminal.
type Progress struct {
	done atomic.Int64
	stop func()
}

// NewProgress counts toward total, which is 0 if unknown. It shows a bar if w is a terminal and the work has lasted
// half a second, and otherwise writes nothing. The caller must Close it before printing anything else.
func NewProgress(w io.Writer, label string, total int64) *Progress {
	if _, ok := terminal(w); !ok {
		return &Progress{stop: func() {}}
	}
	return startProgress(w, label, total)
}

// Add counts n more as done.
func (p *Progress) Add(n int64) { p.done.Add(n) }

// Set says how many are done in all.
func (p *Progress) Set(done int64) { p.done.Store(done) }

// Close erases the bar. It may be called again.
func (p *Progress) Close() { p.stop() }

// Width is the number of columns of the terminal behind w, or 80 if there is none.
func Width(w io.Writer) int {
	if descriptor, ok := terminal(w); ok {
		if width, _, err := term.GetSize(descriptor); err == nil && width > 0 {
			return width
		}
	}
	return defaultWidth
}

func terminal(w io.Writer) (descriptor int, ok bool) {
	file, ok := w.(*os.File)
	if !ok {
		return 0, false
	}
	descriptor = int(file.Fd())
	return descriptor, term.IsTerminal(descriptor)
}

func startProgress(w io.Writer, label string, total int64) *Progress {
	closing, closed := make(chan struct{}), make(chan struct{})
	p := &Progress{stop: sync.OnceFunc(func() {
		close(closing)
		<-closed
	})}
	go func() {
		defer close(closed)
		p.draw(w, label, total, closing)
	}()
	return p
}

// draw runs the bar from the start, unseen at first, so that its elapsed and remaining times are of the whole work.
// A terminal that cannot be written to is no reason to stop the work, so errors are dropped.
func (p *Progress) draw(w io.Writer, label string, total int64, closing <-chan struct{}) {
	if total <= 0 {
		total = -1
	}
	screen := &struct{ io.Writer }{io.Discard}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(screen),
		progressbar.OptionSetDescription(Plain(label)),
		progressbar.OptionSetWidth(min(30, Width(w)/5)),
		progressbar.OptionShowCount(),
		progressbar.OptionShowTotalBytes(total > 0), // the count's "/total", bytes or not
		progressbar.OptionSetPredictTime(total > 0),
		progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine of its own
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish())
	start, ticker := time.Now(), time.NewTicker(redrawPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-closing:
			_ = bar.Clear()
			return
		case <-ticker.C:
			if time.Since(start) >= quietTime {
				screen.Writer = w
			}
			done := p.done.Load()
			if total > 0 {
				done = min(done, total)
			}
			_ = bar.Set64(done)
		}
	}
}
