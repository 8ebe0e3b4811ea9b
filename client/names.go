package client

import (
	"github.com/hopnet-project/hopnet/internal/bitvec"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// State is a pattern, probe, mask or state: a bit for each neuron. Len, On, Set, Flip, Distance and Clone work on it,
// and String gives it as 0 and 1.
type State = bitvec.Vector

// NewState returns n neurons that are off.
func NewState(n int) State { return bitvec.New(n) }

// ParseState reads text such as "10010".
func ParseState(text string) (State, error) { return bitvec.Parse(text) }

// These are the API's own messages, whose fields the files in proto/ describe.

type (
	// Net is a stored net.
	Net = pb.Net
	// NetSpec is what a net is made from.
	NetSpec = pb.NetSpec
	// Change is a net after a change.
	Change = pb.PutNetResponse
	// Status is the state of the cluster.
	Status = pb.StatusResponse
	// Execution is how a call uses the cluster.
	Execution = pb.Execution
	// Summary is the cost of a call.
	Summary = pb.Summary
	// RecallSettings is the dynamics of discrete runs.
	RecallSettings = pb.RecallSettings
	// Trace is flips in order.
	Trace = pb.Trace
	// Rule is a learning rule.
	Rule = pb.Rule
)

// The learning rules.
const (
	Auto        = pb.Rule_RULE_UNSPECIFIED
	Hebb        = pb.Rule_RULE_HEBB
	Storkey     = pb.Rule_RULE_STORKEY
	Projection  = pb.Rule_RULE_PROJECTION
	Exponential = pb.Rule_RULE_EXPONENTIAL
	Dong        = pb.Rule_RULE_DONG
)

// The schedules.
const (
	Sequential  = pb.Schedule_SCHEDULE_SEQUENTIAL
	Shuffled    = pb.Schedule_SCHEDULE_SHUFFLED
	Random      = pb.Schedule_SCHEDULE_RANDOM
	Synchronous = pb.Schedule_SCHEDULE_SYNCHRONOUS
	Partial     = pb.Schedule_SCHEDULE_PARTIAL
	Stale       = pb.Schedule_SCHEDULE_STALE
	Free        = pb.Schedule_SCHEDULE_FREE
)

// The outcomes of a run.
const (
	FixedPoint = pb.Outcome_OUTCOME_FIXED_POINT
	Cycle      = pb.Outcome_OUTCOME_CYCLE
	Limit      = pb.Outcome_OUTCOME_LIMIT
	Diverged   = pb.Outcome_OUTCOME_DIVERGED
)
