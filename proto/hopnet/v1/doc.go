// Package hopnetv1 is the Go form of hopnet's public API, node protocol and stored manifest.
package hopnetv1
