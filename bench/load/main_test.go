package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	if os.Getenv(asHopnode) != "" {
		main()
	}
	m.Run()
}

func TestReport(t *testing.T) {
	var out strings.Builder
	require.NoError(t, options{clients: 8, nodes: 2, duration: 100 * time.Millisecond}.run(t.Context(), &out))
	assert.Regexp(t, `(?s)[1-9]\d* right answers.*p99 .*node-1 +\d+ +[\d.]+ MiB`, out.String())
}
