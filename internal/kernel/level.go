// Package kernel holds the inner loops. Each kernel is a portable Go function, which is its specification, and vector
// forms that are chosen at run time. The generators of the assembly are in the module under gen. The purego build tag
// turns assembly off.
package kernel

import (
	"fmt"
	"os"
	"slices"
)

// Level is a set of vector instructions.
type Level string

// The levels.
const (
	Portable Level = "portable"
	AVX2     Level = "avx2"   // with FMA, BMI1, BMI2 and POPCNT
	AVX512   Level = "avx512" // AVX2 with F, BW, DQ and VL. A kernel that needs more checks for it.
	NEON     Level = "neon"
)

// level is what every kernel dispatches on.
var level = supported[len(supported)-1]

// Current is the level in use.
func Current() Level { return level }

// Supported lists the levels of this CPU and build, the fastest last.
func Supported() []Level { return slices.Clone(supported) }

// Use changes the level. No kernel may be running.
func Use(wanted Level) error {
	if !slices.Contains(supported, wanted) {
		return fmt.Errorf("kernel level %q is not one of this machine's: %v", wanted, supported)
	}
	level = wanted
	return nil
}

// UseEnvironment applies HOPNET_KERNEL, if it is set.
func UseEnvironment() error {
	if wanted := os.Getenv("HOPNET_KERNEL"); wanted != "" {
		return Use(Level(wanted))
	}
	return nil
}
