package hopnetv1

import "math"

// Prefers reports whether one objective is better than another.
func (x *Attempt) Prefers(objective, other float64) bool {
	if x.GetMaximize() {
		return objective > other
	}
	return objective < other
}

// Reaches reports whether an objective is as good as a target, or differs from it only by rounding.
func (x *Attempt) Reaches(objective, target float64) bool {
	return !x.Prefers(target, objective) || math.Abs(objective-target) <= 1e-12*math.Abs(objective)
}
