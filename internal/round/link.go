package round

import (
	"slices"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// FramesAhead is how many frames a partition may emit before the coordinator has passed on the first.
const FramesAhead = 4

// Wait is what a program can wait for.
type Wait string

// The waits.
const (
	ForToken       Wait = "token"
	ForBarrier     Wait = "barrier"
	ForCoordinator Wait = "coordinator"
)

// Link is a program's way to its peers and the coordinator. Only the program's own goroutine may use it, and not
// from inside Parallel. Nothing that was sent may change afterwards.
type Link struct {
	Index    int // of this partition
	Parts    int // the number of partitions
	Parallel Parallel
	Updates  uint64 // a program adds its neuron updates here, for the metrics

	start   *pb.Envelope
	yield   func(State) bool
	awaits  Wait
	err     error
	inbox   [][]*pb.Delta
	outbox  []*pb.Envelope
	token   bool
	depth   uint64 // of the longest chain of messages that led here
	traffic *pb.Traffic

	steps, granted    uint64
	emitted, passedOn uint64
	feed              [][]byte
	fed               uint64
}

func newLink(envelope *pb.Envelope, parallel Parallel) *Link {
	start := envelope.GetStart()
	return &Link{
		Index: int(envelope.Partition), Parts: len(start.Peers), Parallel: parallel,
		start:   &pb.Envelope{Epoch: envelope.Epoch, Job: envelope.Job},
		inbox:   make([][]*pb.Delta, len(start.Peers)),
		token:   start.Token,
		granted: start.Steps,
		traffic: &pb.Traffic{},
	}
}

func (l *Link) suspend(state State) {
	if !l.yield(state) {
		panic(errStopped)
	}
}

func (l *Link) waitUntil(reason Wait, ready func() bool) {
	for l.awaits = reason; !ready(); {
		l.suspend(Waiting)
	}
}

// Pause sends what is waiting to go, and lets the node end the job or run another. Call it every few milliseconds.
func (l *Link) Pause() { l.suspend(Paused) }

// Yield is a Pause after which other work runs first.
func (l *Link) Yield() { l.suspend(Yielded) }

func (l *Link) envelope(partition int) *pb.Envelope {
	envelope := &pb.Envelope{Epoch: l.start.Epoch, Job: l.start.Job, Partition: uint32(partition)}
	l.outbox = append(l.outbox, envelope)
	return envelope
}

func (l *Link) report(report *pb.Report) {
	l.envelope(l.Index).Body = &pb.Envelope_Report{Report: report}
}

// Send queues a delta for a peer. If it passes the token, this partition no longer holds it.
func (l *Link) Send(to int, delta *pb.Delta) {
	if delta.Token {
		l.Hold()
		l.token = false
	}
	delta.From, delta.Depth = uint32(l.Index), l.depth+1
	l.traffic.Rounds = delta.Depth
	l.traffic.Messages++
	l.traffic.Bytes += uint64(len(delta.Data) + 8*len(delta.Tally))
	l.envelope(to).Body = &pb.Envelope_Delta{Delta: delta}
}

// Hold states that this partition is about to use the token. Not to have it is a fault in the program.
func (l *Link) Hold() {
	if !l.token {
		panic("a partition acted without the token")
	}
}

// Poll takes a peer's next delta, or returns nil if none has arrived.
func (l *Link) Poll(from int) *pb.Delta {
	if len(l.inbox[from]) == 0 {
		return nil
	}
	delta := l.inbox[from][0]
	l.inbox[from][0], l.inbox[from] = nil, l.inbox[from][1:]
	l.depth = max(l.depth, delta.Depth)
	l.token = l.token || delta.Token
	return delta
}

// Receive waits for a peer's next delta.
func (l *Link) Receive(from int, reason Wait) *pb.Delta {
	l.waitUntil(reason, func() bool { return len(l.inbox[from]) > 0 })
	return l.Poll(from)
}

// AwaitAny waits until some peer's delta has arrived.
func (l *Link) AwaitAny() {
	l.waitUntil(ForBarrier, func() bool {
		return slices.ContainsFunc(l.inbox, func(queue []*pb.Delta) bool { return len(queue) > 0 })
	})
}

// Peers yields the other partitions in order.
func (l *Link) Peers(yield func(int) bool) {
	for p := range l.Parts {
		if p != l.Index && !yield(p) {
			return
		}
	}
}

// Exchange is one barrier. It sends data[p] to each peer p with the tally, and returns what each partition sent here,
// this one included. With nil data it sends only the tally.
func (l *Link) Exchange(data [][]byte, tally []uint64) []*pb.Delta {
	all := make([]*pb.Delta, l.Parts)
	for p := range all {
		all[p] = &pb.Delta{Tally: tally, Last: true}
		if data != nil {
			all[p].Data = data[p]
		}
		if p != l.Index {
			l.Send(p, all[p])
		}
	}
	for p := range l.Peers {
		all[p] = l.Receive(p, ForBarrier)
	}
	return all
}

// ToAll is the data of an Exchange in which every peer gets the same.
func (l *Link) ToAll(data []byte) [][]byte { return slices.Repeat([][]byte{data}, l.Parts) }

// Step takes one step of the coordinator's grant, waiting for the next grant if this one is used up. All partitions
// of a job take equally many.
func (l *Link) Step() {
	if l.steps == l.granted {
		l.report(&pb.Report{Event: &pb.Report_Steps{Steps: l.steps}})
		l.waitUntil(ForCoordinator, func() bool { return l.steps < l.granted })
	}
	l.steps++
}

// Emit sends a frame to the coordinator, first waiting if the client is behind. All partitions emit equally many.
func (l *Link) Emit(frame *pb.Frame) {
	l.waitUntil(ForCoordinator, func() bool { return l.emitted < l.passedOn+FramesAhead })
	l.emitted++
	l.report(&pb.Report{Event: &pb.Report_Frame{Frame: frame}})
}

// Read fills data from what the coordinator feeds to the job.
func (l *Link) Read(data []byte) {
	for len(data) > 0 {
		l.waitUntil(ForCoordinator, func() bool { return len(l.feed) > 0 })
		n := copy(data, l.feed[0])
		if data, l.feed[0] = data[n:], l.feed[0][n:]; len(l.feed[0]) == 0 {
			l.feed[0], l.feed = nil, l.feed[1:]
			l.fed++
			l.report(&pb.Report{Event: &pb.Report_Fed{Fed: l.fed}})
			l.Pause()
		}
	}
}
