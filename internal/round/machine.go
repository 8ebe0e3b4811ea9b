// Package round drives the token, the barrier and the replay of a job. It has no goroutine, clock or network: messages
// go in and messages come out. A Machine is one partition's side of a job, and a Conductor is the coordinator's.
//
// Each pair of partitions is a queue, and a program names the partition that it waits for. So what a program computes
// does not depend on when messages arrive, unless it calls Link.Poll.
package round

import (
	"errors"
	"fmt"
	"iter"
	"runtime/debug"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Program is what one partition does in a job, written as a plain loop over a Link.
type Program func(*Link) (*pb.Result, error)

// State is why Advance returned.
type State int

// The states.
const (
	Waiting State = iota // for a message
	Paused               // at a point where it is cheap to let other work run
	Yielded              // so that other work runs first
	Done                 // and its last report is among the messages
)

// Parallel calls work for each number below n, perhaps on several threads, and returns when all calls have.
type Parallel func(n int, work func(i int))

// Serially is the Parallel of one thread.
func Serially(n int, work func(i int)) {
	for i := range n {
		work(i)
	}
}

// Machine runs a Program as a coroutine, which only moves inside Advance. It is not safe for concurrent use.
type Machine struct {
	link *Link
	next func() (State, bool)
	stop func()
}

// errStopped unwinds a program whose machine was stopped.
var errStopped = errors.New("the job was dropped")

// Fault is a program's panic.
type Fault struct {
	Value any
	Stack []byte
}

func (f *Fault) Error() string { return fmt.Sprintf("internal error: %v", f.Value) }

// NewMachine readies a program for the envelope of a Start.
func NewMachine(start *pb.Envelope, program Program, parallel Parallel) *Machine {
	link := newLink(start, parallel)
	next, stop := iter.Pull(func(yield func(State) bool) {
		link.yield = yield
		result, err := guard(program, link)
		if link.err = err; err != nil {
			link.report(&pb.Report{Event: &pb.Report_Failure{Failure: err.Error()}})
			return
		}
		if result == nil {
			result = &pb.Result{}
		}
		link.report(&pb.Report{Event: &pb.Report_Result{Result: result}, Traffic: link.traffic})
	})
	return &Machine{link, next, stop}
}

func guard(program Program, link *Link) (result *pb.Result, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Fault{value, debug.Stack()}
		}
	}()
	return program(link)
}

// Deliver takes a Delta, Grant or feed. Messages of another epoch or job are dropped.
func (m *Machine) Deliver(message *pb.Envelope) {
	l := m.link
	if !sameJob(message, l.start) {
		return
	}
	switch body := message.Body.(type) {
	case *pb.Envelope_Delta:
		if from := int(body.Delta.From); from < len(l.inbox) {
			l.inbox[from] = append(l.inbox[from], body.Delta)
		}
	case *pb.Envelope_Grant:
		l.granted, l.passedOn = max(l.granted, body.Grant.Steps), max(l.passedOn, body.Grant.Frames)
	case *pb.Envelope_Feed:
		l.feed = append(l.feed, body.Feed)
	}
}

// Advance runs the program until it waits, pauses or ends. Of the messages that it returns, a Report goes to the
// coordinator, and a Delta to the partition that it addresses.
func (m *Machine) Advance() ([]*pb.Envelope, State) {
	state, running := m.next()
	if !running {
		state = Done
	}
	out := m.link.outbox
	m.link.outbox = nil
	return out, state
}

// Holds reports whether this partition has the token.
func (m *Machine) Holds() bool { return m.link.token }

// Awaits is what a waiting program waits for.
func (m *Machine) Awaits() Wait { return m.link.awaits }

// Updates is the number of neuron updates since it was last called.
func (m *Machine) Updates() (n uint64) {
	n, m.link.Updates = m.link.Updates, 0
	return n
}

// Err is why a program that is Done failed.
func (m *Machine) Err() error { return m.link.err }

// Stop ends the program wherever it is, and frees it.
func (m *Machine) Stop() { m.stop() }

func sameJob(a, b *pb.Envelope) bool {
	return a.Job == b.Job && a.Epoch.GetBoot() == b.Epoch.GetBoot() && a.Epoch.GetLosses() == b.Epoch.GetLosses()
}
