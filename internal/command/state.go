package command

import (
	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/picture"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// offValue is what a net's neuron is when it is off.
func offValue(net *client.Net) int8 {
	if net.Spec.GetUnits() == pb.Units_UNITS_BINARY {
		return 0
	}
	return -1
}

func valueOf(net *client.Net, on bool) int8 {
	if on {
		return 1
	}
	return offValue(net)
}

// overlapOf is the mean product of a state and its nearest pattern, both bipolar.
func overlapOf(nearest *pb.Nearest, net *client.Net) float64 {
	return float64(int(net.Neurons)-2*int(nearest.Distance)) / float64(net.Neurons)
}

// pictureOf shows a state in the net's shape, with light and dark as its pictures had them.
func pictureOf(net *client.Net, state client.State, caption string) picture.Picture {
	shape := net.Spec.GetPicture()
	if shape.GetInvert() {
		state = state.Clone()
		state.Invert()
	}
	p := picture.Fold(state)
	if p.Caption = caption; shape.GetWidth() > 0 {
		p.Width, p.Height = int(shape.Width), int(shape.Height)
	}
	return p
}
