package node

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/hopnet-project/hopnet/internal/queue"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/partition"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// timeSlice is how long a job keeps a thread before it goes to the back of the line.
const timeSlice = 5 * time.Millisecond

// seat names one partition of a job. A node is sent Starts in rising order of it.
type seat struct {
	job       uint64
	partition uint32
}

func seatOf(envelope *pb.Envelope) seat { return seat{envelope.GetJob(), envelope.GetPartition()} }

func (a seat) after(b seat) bool { return a.job > b.job || a.job == b.job && a.partition > b.partition }

// job is one partition of a job, which a goroutine drives.
type job struct {
	start  *pb.Envelope
	mail   *mailbox
	cancel context.CancelFunc
}

func (s *session) start(envelope *pb.Envelope) {
	ctx, cancel := context.WithCancel(s.ctx)
	start, at := envelope.GetStart(), seatOf(envelope)
	j := &job{envelope, newMailbox(envelope), cancel}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		cancel()
		return
	}
	if s.jobs[at.job] == nil {
		s.jobs[at.job] = map[uint32]*job{}
	}
	s.jobs[at.job][at.partition], s.latest = j, at
	s.early = slices.DeleteFunc(s.early, func(delta *pb.Envelope) bool {
		if seatOf(delta) == at {
			j.mail.push(delta)
		}
		return !seatOf(delta).after(at)
	})
	shard := s.shards[start.Shard]
	program := func(link *round.Link) (*pb.Result, error) {
		if load := start.Job.GetLoad(); load != nil {
			s.keep(ctx, start.Shard, partition.Load(load, link))
			return &pb.Result{}, nil
		}
		if shard == nil && start.Shard != 0 {
			return nil, errors.New("the job's rows are not loaded")
		}
		return partition.Run(start, shard, link)
	}
	s.running.Go(func() {
		defer s.forget(at)
		defer cancel()
		s.drive(ctx, j, round.NewMachine(envelope, program, s.node.config.Threads.parallel(len(start.Peers))))
	})
}

// keep stores a loaded shard, unless its job was dropped. The coordinator drops the job before the shard.
func (s *session) keep(ctx context.Context, id uint64, shard *partition.Shard) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() == nil {
		s.shards[id] = shard
	}
}

func (s *session) forget(at seat) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.jobs[at.job], at.partition); len(s.jobs[at.job]) == 0 {
		delete(s.jobs, at.job)
	}
}

func (s *session) drop(envelope *pb.Envelope) {
	s.mu.Lock()
	shard := s.shards[envelope.GetDrop().Shard]
	delete(s.shards, envelope.GetDrop().Shard)
	if j := s.jobs[envelope.Job][envelope.Partition]; j != nil {
		j.cancel()
	}
	s.mu.Unlock()
	if shard != nil {
		collect(shard.Bytes())
	}
}

// collect reclaims dropped shards now, since the coordinator counts their memory as free and may be about to fill it.
func collect(bytes uint64) {
	const worthCollecting = 32 << 20
	if bytes > worthCollecting {
		runtime.GC()
	}
}

// deliver hands a message to its job. A delta may have to wait for that job's Start; if the job is over, it is dropped.
func (s *session) deliver(envelope *pb.Envelope) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j := s.jobs[envelope.GetJob()][envelope.GetPartition()]; j != nil {
		j.mail.push(envelope)
	} else if envelope.GetDelta() != nil && envelope.Epoch.GetBoot() == s.boot && seatOf(envelope).after(s.latest) {
		s.early = append(s.early, envelope)
	}
}

// drive advances a machine whenever it has mail and a thread is free.
func (s *session) drive(ctx context.Context, j *job, machine *round.Machine) {
	defer machine.Stop()
	threads, metrics := s.node.config.Threads, s.node.metrics
	own := newTicket(j.start.GetStart().Call, j.start.Job)
	if j.start.Partition > 0 { // Its first slice comes before older jobs, since the token's holder waits for its greeting.
		own.job = 0
	}
	for holding := false; threads.acquire(ctx, own, holding); {
		state := s.advance(ctx, j, machine)
		own.job = j.start.Job
		if holding = state == round.Paused || state == round.Yielded; !holding {
			threads.release()
		}
		metrics.updates.Add(float64(machine.Updates()))
		switch state {
		case round.Done:
			if fault, ok := errors.AsType[*round.Fault](machine.Err()); ok {
				s.node.config.Log.Error("job failed", "job", j.start.Job, "cause", fault, "stack", string(fault.Stack))
			}
			return
		case round.Waiting:
			began := time.Now()
			j.mail.wait(ctx)
			metrics.waits[machine.Awaits()].Add(time.Since(began).Seconds())
		default:
			threads.breathe()
		}
	}
}

// advance runs a machine for one time slice at most.
func (s *session) advance(ctx context.Context, j *job, machine *round.Machine) round.State {
	for began := time.Now(); ; {
		j.mail.deliver(machine)
		out, state := machine.Advance()
		for _, envelope := range out {
			s.route(j, envelope)
		}
		if state != round.Paused || time.Since(began) > timeSlice || ctx.Err() != nil {
			return state
		}
		if len(out) > 0 {
			s.node.config.Threads.breathe() // the messages leave while the job goes on
		}
	}
}

func (s *session) route(j *job, envelope *pb.Envelope) {
	delta := envelope.GetDelta()
	if delta == nil {
		s.reports.Push(envelope)
		return
	}
	s.node.metrics.messages.Inc()
	s.node.metrics.bytes.Add(float64(len(delta.Data) + 8*len(delta.Tally)))
	if to := j.start.GetStart().Peers[envelope.Partition]; to.Id == s.node.config.ID {
		s.deliver(envelope)
	} else {
		s.outboxOf(to).Push(envelope)
	}
}

// outboxOf is the queue of the stream to a peer, which is opened when it is first needed.
func (s *session) outboxOf(to *pb.Peer) *queue.Queue[*pb.Envelope] {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.peers[to.Id]
	if p == nil {
		p = &peer{to, queue.New[*pb.Envelope]()}
		s.peers[to.Id] = p
		s.running.Go(func() { s.lose(p, p.run(s.ctx, s.node.config)) })
	}
	return p.out
}
