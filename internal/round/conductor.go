package round

import (
	"slices"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Conductor is the coordinator's side of one batch. It issues the token, grants steps, and joins the partitions'
// frames. After a loss the batch is begun again as a new job: messages of the old one are dropped, and so are the
// frames that were already passed on.
type Conductor struct {
	span     uint64
	passedOn uint64 // frames, over all attempts
	attempt
}

type attempt struct {
	job     *pb.Envelope
	granted uint64
	waiting int // partitions that have used up the grant
	frames  [][]*pb.Frame
	joined  uint64
	results []*pb.Result
	traffic *pb.Traffic
}

// NewConductor returns the conductor of a batch that is granted span steps at a time.
func NewConductor(span int) *Conductor { return &Conductor{span: uint64(span)} }

// Begin starts an attempt, and returns a Start for each partition. It takes over the starts.
func (c *Conductor) Begin(epoch *pb.Epoch, job uint64, starts []*pb.Start) []*pb.Envelope {
	c.attempt = attempt{
		job: &pb.Envelope{Epoch: epoch, Job: job}, granted: c.span,
		frames: make([][]*pb.Frame, len(starts)), results: make([]*pb.Result, len(starts)), traffic: &pb.Traffic{},
	}
	out := c.toAll()
	for p, start := range starts {
		start.Steps, start.Token = c.span, p == 0
		out[p].Body = &pb.Envelope_Start{Start: start}
	}
	return out
}

func (c *Conductor) toAll() []*pb.Envelope {
	out := make([]*pb.Envelope, len(c.results))
	for p := range out {
		out[p] = &pb.Envelope{Epoch: c.job.Epoch, Job: c.job.Job, Partition: uint32(p)}
	}
	return out
}

// Receive takes a Report. If that completes a new frame, it returns each partition's share, which the caller passes on
// before it sends the messages. So a slow client slows its own batch, and nothing piles up.
func (c *Conductor) Receive(message *pb.Envelope) (frame []*pb.Frame, out []*pb.Envelope) {
	p := int(message.Partition)
	if !sameJob(message, c.job) || p >= len(c.results) {
		return nil, nil
	}
	switch event := message.GetReport().GetEvent().(type) {
	case *pb.Report_Steps:
		if c.waiting++; c.waiting == len(c.results) {
			c.waiting, c.granted = 0, c.granted+c.span
			return nil, c.grant()
		}
	case *pb.Report_Frame:
		c.frames[p] = append(c.frames[p], event.Frame)
		if !slices.ContainsFunc(c.frames, func(queue []*pb.Frame) bool { return len(queue) == 0 }) {
			frame = c.join()
			return frame, c.grant()
		}
	case *pb.Report_Result:
		sent := message.GetReport().GetTraffic()
		c.results[p] = event.Result
		AddTraffic(c.traffic, sent)
	}
	return nil, nil
}

func (c *Conductor) join() []*pb.Frame {
	frame := make([]*pb.Frame, len(c.frames))
	for p, queue := range c.frames {
		frame[p], c.frames[p] = queue[0], queue[1:]
	}
	if c.joined++; c.joined <= c.passedOn {
		return nil
	}
	c.passedOn++
	return frame
}

func (c *Conductor) grant() []*pb.Envelope {
	out := c.toAll()
	for _, envelope := range out {
		envelope.Body = &pb.Envelope_Grant{Grant: &pb.Grant{Steps: c.granted, Frames: c.joined}}
	}
	return out
}

// Results returns each partition's result and their traffic, or nil while some partition has not ended.
func (c *Conductor) Results() ([]*pb.Result, *pb.Traffic) {
	if slices.Contains(c.results, nil) {
		return nil, nil
	}
	return c.results, c.traffic
}

// Abandon returns the messages that end the attempt on every partition.
func (c *Conductor) Abandon() []*pb.Envelope {
	out := c.toAll()
	for _, envelope := range out {
		envelope.Body = &pb.Envelope_Drop{Drop: &pb.Drop{}}
	}
	return out
}

// AddTraffic adds to total the traffic of work that ran beside it.
func AddTraffic(total, part *pb.Traffic) {
	total.Rounds = max(total.Rounds, part.GetRounds())
	total.Messages += part.GetMessages()
	total.Bytes += part.GetBytes()
}
