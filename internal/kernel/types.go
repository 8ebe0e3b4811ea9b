package kernel

// Field is a type in which fields are summed. Callers guarantee that float64 sums are exact in any order.
type Field interface{ int16 | int32 | float64 }

// Weight is a type in which weights are held.
type Weight interface {
	Sign | int8 | int16 | int32 | float32 | float64
}

// Sign is a weight of -1, 0 or 1. It gives the same bits as an int8, in some kernels sooner.
type Sign int8

// Slack is the number of words that callers keep readable after the last of a slice of bit rows, within its length.
const Slack = 8

// callSteps bounds the values that one call of assembly reads, since it cannot be preempted.
const callSteps = 1 << 19
