package command

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAddressWithoutAPortIsPointedOut(t *testing.T) {
	for _, address := range []string{"localhost", "::1", "http://localhost", "https://localhost:7400", "localhost:7400/"} {
		assert.Contains(t, reachAdvice(address), "HOST:PORT", address)
	}
	for _, address := range []string{"localhost:7400", "[::1]:7400", "dns:///localhost:7400"} {
		assert.Contains(t, reachAdvice(address), "running", address)
	}
}
