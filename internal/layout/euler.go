package layout

import (
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// delayClasses is how many delays a neuron's outgoing links have: those into neurons with equal remainders share one.
const delayClasses = 8

// Lanes is the number of states of the whole net that a continuous run holds: the true one, and with delays what each
// class of neurons sees.
func Lanes(settings *pb.EvolveSettings, neurons int) int {
	if settings.GetDelay() == 0 {
		return 1
	}
	return 1 + min(delayClasses, neurons)
}

// EulerBytes estimates the memory of a batch of continuous runs on a shard.
func EulerBytes(spec *pb.LoadJob, job *pb.EulerJob, runs int) uint64 {
	neurons, count := int(spec.Neurons), int(spec.Count)
	lane := 16*count + 12*neurons
	if spec.Layout == pb.Layout_LAYOUT_FACTORED {
		lane = 8*count + 32*rule.Count(spec.Segments)
	}
	run := 4*count*(6+int(job.Settings.GetDelay())) + lane*Lanes(job.Settings, neurons)
	return uint64(runs*run + 3*len(job.Grid.GetDistances()))
}
