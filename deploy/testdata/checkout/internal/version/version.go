// Package version holds the variable that the linker sets.
package version

var release string

// Print writes it to standard error.
func Print() { println(release) }
