package coordinator

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/queue"
	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	maxLosses   = 8
	defaultSpan = 2048
)

// lossError ends an attempt that a replay can make good.
type lossError struct {
	error
	planned bool // the node was told to stop, so a long batch outlasts a rolling restart of any number of nodes
}

// lossOf is called under the lock.
func lossOf(m *member, cause error) *lossError { return &lossError{cause, m.beat.GetDraining()} }

// run makes one batch, replaying it from its start after each loss of a node. jobs has each partition's work, and
// onFrame gets each frame once, as a share from each partition. It is safe for concurrent use, up to the lease's width.
func (l *lease) run(ctx context.Context, jobs []*pb.Job, onFrame func([]*pb.Frame) error) ([]*pb.Result, error) {
	t, done := l.idlest()
	defer done()
	conductor := newConductor(l.execution)
	for losses := 0; ; {
		results, err := l.attempt(ctx, t, conductor, jobs, onFrame)
		if loss, lost := errors.AsType[*lossError](err); !lost {
			return results, err
		} else if !loss.planned {
			losses++
		}
		if losses == maxLosses {
			return nil, status.Errorf(codes.Aborted, "gave up after %d losses of a node; the last time, %v", losses, err)
		}
		l.c.mu.Lock()
		l.c.recoveries++
		l.c.mu.Unlock()
		l.c.config.Log.Info("replaying a batch", "kind", l.kind, "net", l.net.Name, "cause", err)
		select {
		case <-time.After(time.Duration(max(losses, 1)) * 20 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func newConductor(execution *pb.Execution) *round.Conductor {
	if span := execution.GetSpan(); span > 0 {
		return round.NewConductor(int(span))
	}
	return round.NewConductor(defaultSpan)
}

func (l *lease) attempt(ctx context.Context, t *team, conductor *round.Conductor, jobs []*pb.Job, onFrame func([]*pb.Frame) error) ([]*pb.Result, error) {
	seats, err := l.muster(ctx, t)
	defer func() {
		l.c.mu.Lock()
		defer l.c.mu.Unlock()
		for _, s := range seats {
			s.leave()
		}
	}()
	if err != nil {
		return nil, err
	}
	members, starts := make([]*member, len(seats)), make([]*pb.Start, len(seats))
	for p, s := range seats {
		members[p] = s.shard.member
		starts[p] = &pb.Start{
			Call: l.id, Bounds: l.bounds, Shard: s.shard.id, Job: jobs[p],
			LinkDelay: l.execution.GetLinkDelay(), LinkJitter: l.execution.GetLinkJitter(),
		}
	}
	a := l.c.begin(ctx, conductor, members, starts)
	defer a.close()
	results, traffic, err := a.finish(onFrame)
	l.c.mu.Lock()
	defer l.c.mu.Unlock()
	round.AddTraffic(l.traffic, traffic)
	return results, err
}

// attempt is one job on the nodes.
type attempt struct {
	c         *Coordinator
	ctx       context.Context
	fail      context.CancelCauseFunc
	job       *pb.Envelope // its epoch and id
	conductor *round.Conductor
	members   []*member
	reports   *queue.Queue[*pb.Envelope]
	fed       uint64
}

// begin starts a job under the lock, so that every node is sent Starts in the order of their ids.
func (c *Coordinator) begin(ctx context.Context, conductor *round.Conductor, members []*member, starts []*pb.Start) *attempt {
	a := &attempt{c: c, conductor: conductor, members: members, reports: queue.New[*pb.Envelope]()}
	a.ctx, a.fail = context.WithCancelCause(ctx)
	peers := make([]*pb.Peer, len(members))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	a.job = &pb.Envelope{Epoch: &pb.Epoch{Boot: c.config.Boot, Losses: c.losses}, Job: c.lastID}
	c.attempts[c.lastID] = a
	for p, m := range members {
		peers[p], starts[p].Peers = &pb.Peer{Id: m.ID, Address: m.Address}, peers
		if m.attempts++; m.gone {
			a.fail(lossOf(m, errors.New("node "+m.Name+" was lost")))
		}
	}
	a.send(conductor.Begin(a.job.Epoch, a.job.Job, starts))
	return a
}

func (a *attempt) send(messages []*pb.Envelope) {
	for _, message := range messages {
		a.members[message.Partition].out.Push(message)
	}
}

// close frees what the job holds on the nodes, unless it has ended there.
func (a *attempt) close() {
	a.fail(nil)
	if results, _ := a.conductor.Results(); results == nil {
		a.send(a.conductor.Abandon())
	}
	a.c.mu.Lock()
	defer a.c.mu.Unlock()
	delete(a.c.attempts, a.job.Job)
	for _, m := range a.members {
		m.attempts--
	}
}

// step waits for some reports and acts on them.
func (a *attempt) step(onFrame func([]*pb.Frame) error) error {
	select {
	case <-a.reports.Ready():
	case <-a.ctx.Done():
		return context.Cause(a.ctx)
	}
	for _, message := range a.reports.Take() {
		if failure := message.GetReport().GetFailure(); failure != "" {
			return status.Errorf(codes.Internal, "node %s: %s", a.members[message.Partition].Name, failure)
		}
		a.fed = max(a.fed, message.GetReport().GetFed())
		frame, out := a.conductor.Receive(message)
		if frame != nil {
			if err := onFrame(frame); err != nil {
				return err
			}
		}
		a.send(out)
	}
	return nil
}

func (a *attempt) finish(onFrame func([]*pb.Frame) error) ([]*pb.Result, *pb.Traffic, error) {
	for {
		if results, traffic := a.conductor.Results(); results != nil {
			return results, traffic, nil
		}
		if err := a.step(onFrame); err != nil {
			return nil, nil, err
		}
	}
}
