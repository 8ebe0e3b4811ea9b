//go:build purego || !amd64

package kernel

func flow() *flowForms { return &portableFlow }

func mulAdd[W Weight](c, a Matrix[float32], b Matrix[W]) { mulAddPortable(c, a, b) }
