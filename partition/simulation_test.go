package partition

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const coordinatorEnd = -1

// simulation runs one batch on the round driver with no goroutine or clock. At each step a seeded choice delivers the
// first message of some queue, advances some machine, or ends the epoch. The messages and machines of old epochs live
// on, as they do when a node is only cut off.
type simulation struct {
	rand      *rand.Rand
	starts    func() []*pb.Start
	shards    []*Shard
	conductor *round.Conductor
	epoch     *pb.Epoch
	job       uint64

	queues   []*simulatedQueue
	machines []*simulatedMachine
	frames   []*pb.Frame // partition 0's, as the client gets them

	// tamper plants a fault in the network.
	tamper func(s *simulation, message *pb.Envelope)
}

type simulatedQueue struct {
	from, to int
	messages []*pb.Envelope
}

type simulatedMachine struct {
	*round.Machine
	start *pb.Envelope
	ready bool
}

func (s *simulation) send(from int, messages []*pb.Envelope) {
	for _, message := range messages {
		to := int(message.Partition)
		if message.GetReport() != nil {
			to = coordinatorEnd
		}
		at := slices.IndexFunc(s.queues, func(q *simulatedQueue) bool { return q.from == from && q.to == to })
		if at < 0 {
			at, s.queues = len(s.queues), append(s.queues, &simulatedQueue{from: from, to: to})
		}
		s.queues[at].messages = append(s.queues[at].messages, message)
	}
}

// begin starts an epoch. A node keeps deltas that overtake their Start, so here machines exist from the first.
func (s *simulation) begin() {
	for _, start := range s.conductor.Begin(s.epoch, s.job, s.starts()) {
		program := func(link *round.Link) (*pb.Result, error) {
			return Run(start.GetStart(), s.shards[start.Partition], link)
		}
		s.machines = append(s.machines, &simulatedMachine{round.NewMachine(start, program, round.Serially), start, true})
	}
}

// lose is the loss of a node, or a restart of the coordinator, which may then use a job's id again.
func (s *simulation) lose() {
	victim := s.machines[len(s.machines)-1-s.rand.IntN(len(s.shards))]
	victim.Stop()
	victim.ready = false
	if s.rand.IntN(2) == 0 {
		s.epoch, s.job = &pb.Epoch{Boot: s.epoch.Boot, Losses: s.epoch.Losses + 1}, s.job+1
	} else {
		s.epoch = &pb.Epoch{Boot: s.epoch.Boot + 1}
	}
	s.begin()
}

func (s *simulation) deliver(q *simulatedQueue) error {
	message := q.messages[0]
	if q.messages = q.messages[1:]; s.tamper != nil {
		s.tamper(s, message)
	}
	if q.to != coordinatorEnd {
		for _, m := range s.machines {
			if int(m.start.Partition) == q.to {
				m.Deliver(message)
				m.ready = true
			}
		}
		return nil
	}
	if failure := message.GetReport().GetFailure(); failure != "" && message.Epoch == s.epoch {
		return fmt.Errorf("partition %d failed: %s", q.from, failure)
	}
	frame, out := s.conductor.Receive(message)
	if s.send(coordinatorEnd, out); frame != nil {
		s.frames = append(s.frames, frame[0])
	}
	return nil
}

// holders counts the machines of this epoch that have the token.
func (s *simulation) holders() (n int) {
	for _, m := range s.machines[len(s.machines)-len(s.shards):] {
		if m.Holds() {
			n++
		}
	}
	return n
}

func (s *simulation) run(losses int) ([]*pb.Result, error) {
	defer func() {
		for _, m := range s.machines {
			m.Stop()
		}
	}()
	slow := s.rand.IntN(len(s.shards)+1) - 1 // whose messages mostly wait
	for s.begin(); ; {
		if results, _ := s.conductor.Results(); results != nil {
			if s.holders() != 1 {
				return nil, fmt.Errorf("the batch ended with %d tokens", s.holders())
			}
			return results, nil
		}
		queues := slices.DeleteFunc(slices.Clone(s.queues), func(q *simulatedQueue) bool { return len(q.messages) == 0 })
		machines := slices.DeleteFunc(slices.Clone(s.machines), func(m *simulatedMachine) bool { return !m.ready })
		if len(queues)+len(machines) == 0 {
			return nil, fmt.Errorf("every partition waits")
		}
		switch choice := s.rand.IntN(len(queues) + len(machines)); {
		case losses > 0 && s.rand.IntN(60) == 0:
			losses--
			s.lose()
		case choice >= len(queues):
			m := machines[choice-len(queues)]
			out, state := m.Advance()
			s.send(int(m.start.Partition), out)
			m.ready = state == round.Paused || state == round.Yielded
		case queues[choice].from != slow || s.rand.IntN(8) == 0:
			if err := s.deliver(queues[choice]); err != nil {
				return nil, err
			}
		}
		if s.holders() > 1 {
			return nil, fmt.Errorf("%d partitions hold the token", s.holders())
		}
	}
}

// simulate makes one seeded run of a small Hebbian net, and compares its trace and end with a serial loop's.
func simulate(seed uint64, tamper func(*simulation, *pb.Envelope)) error {
	r := rand.New(rand.NewPCG(seed, 0))
	n, segments := 8+r.IntN(16), []*pb.Segment{{Count: 5, Random: &pb.RandomPatterns{Seed: seed}}}
	bounds, kind := layout.Split(n, 2+r.IntN(3)), pb.Layout(1+r.IntN(3))
	settings := &pb.RecallSettings{
		Schedule: []pb.Schedule{pb.Schedule_SCHEDULE_SEQUENTIAL, pb.Schedule_SCHEDULE_SHUFFLED, pb.Schedule_SCHEDULE_SYNCHRONOUS}[r.IntN(3)],
		Sweeps:   3, Window: uint32(r.IntN(3) * 5), Seed: seed, Trace: r.IntN(2) == 0,
	}
	probe := rule.RandomBits(random.Key(seed), 0, 0, n)
	s := &simulation{rand: r, conductor: round.NewConductor(1 + r.IntN(3)), epoch: &pb.Epoch{Boot: 1}, job: 1, tamper: tamper}
	for p, first := range bounds[1:] {
		s.shards = append(s.shards, loaded(&pb.LoadJob{
			Neurons: uint32(n), First: bounds[p], Count: first - bounds[p], Layout: kind, Rule: pb.Rule_RULE_HEBB,
			Divisor: 1, Arithmetic: rule.HebbArithmetic(n, 5), Segments: segments,
		}))
	}
	s.starts = func() (starts []*pb.Start) {
		for _, shard := range s.shards {
			state := probe.Slice(int(shard.spec.First), int(shard.spec.Count)).Bytes()
			job := &pb.DiscreteJob{Settings: settings, Runs: []uint64{0}, Repeats: []uint32{0}, States: [][]byte{state}}
			starts = append(starts, &pb.Start{Peers: make([]*pb.Peer, len(s.shards)), Bounds: bounds, Job: &pb.Job{Kind: &pb.Job_Discrete{Discrete: job}}})
		}
		return starts
	}
	results, err := s.run(r.IntN(4))
	if err != nil {
		return err
	}

	got, traced := bitvec.New(n), []uint32(nil)
	for p, result := range results {
		got.Paste(int(bounds[p]), bitvec.FromBytes(int(bounds[p+1]-bounds[p]), result.GetDiscrete().Measurement.States[0]))
	}
	for _, frame := range s.frames {
		traced = append(traced, frame.GetDiscrete().Trace.Neurons...)
	}
	weights := rule.Hebb(rule.ReadTable(segments, 0, n, nil, round.Serially))
	want, flips := serialLoop(weights, probe, settings, int(results[0].GetDiscrete().Runs[0].Sweeps))
	if got.Distance(want) != 0 || settings.Trace && !slices.Equal(traced, flips) {
		return fmt.Errorf("it ended at %v by %v, and a serial loop at %v by %v", got, traced, want, flips)
	}
	return nil
}

func loaded(spec *pb.LoadJob) (shard *Shard) {
	machine := round.NewMachine(&pb.Envelope{Body: &pb.Envelope_Start{Start: &pb.Start{}}}, func(link *round.Link) (*pb.Result, error) {
		shard = Load(spec, link)
		return nil, nil
	}, round.Serially)
	for state := round.Paused; state == round.Paused; {
		_, state = machine.Advance()
	}
	return shard
}

func serialLoop(weights rule.Generator, probe bitvec.Vector, settings *pb.RecallSettings, sweeps int) (state bitvec.Vector, flips []uint32) {
	state = probe.Clone()
	row, order := make([]float64, state.Len()), make([]uint32, state.Len())
	for sweep := 1; sweep <= sweeps; sweep++ {
		seen := state
		random.New(settings.Seed, random.Order).With(0).With(sweep).Shuffle(order)
		if settings.Schedule != pb.Schedule_SCHEDULE_SHUFFLED {
			slices.Sort(order)
		}
		if settings.Schedule == pb.Schedule_SCHEDULE_SYNCHRONOUS {
			seen = state.Clone()
		}
		for _, i := range order {
			weights.Row(int(i), row)
			field := 0.0
			for j, weight := range row {
				if field -= weight; seen.On(j) {
					field += 2 * weight
				}
			}
			if field >= 0 != state.On(int(i)) {
				state.Flip(int(i))
				flips = append(flips, i)
			}
		}
	}
	return state, flips
}

func TestSimulatedFaultsLeaveTheSerialResultAndOneToken(t *testing.T) {
	for seed := range uint64(3000) {
		require.NoError(t, simulate(seed, nil), "seed %d", seed)
	}
}

func TestTheSimulationCatchesPlantedFaults(t *testing.T) {
	for name, fault := range map[string]struct {
		tamper  func(*simulation, *pb.Envelope)
		symptom string
	}{
		"old epochs are not dropped": {func(s *simulation, m *pb.Envelope) { m.Epoch, m.Job = s.epoch, s.job }, ""},
		"every marker carries the token": {func(_ *simulation, m *pb.Envelope) {
			if delta := m.GetDelta(); delta != nil {
				delta.Token = true
			}
		}, "hold the token"},
	} {
		var err error
		for seed := uint64(0); seed < 200 && err == nil; seed++ {
			err = simulate(seed, fault.tamper)
		}
		require.ErrorContains(t, err, fault.symptom, name)
	}
}
