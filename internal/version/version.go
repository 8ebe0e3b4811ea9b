// Package version names this build and the protocol that it speaks.
package version

import "runtime/debug"

// Protocol is the version of the node protocol. Processes that differ in it do not work together.
const Protocol = 2

// release is set by the linker in release builds.
var release string

// String is the release, the module version that go install recorded, or "(devel)".
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
