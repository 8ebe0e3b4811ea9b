package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/command"
	"github.com/hopnet-project/hopnet/internal/daemon"
)

// The test's own binary stands in for the product's, which saves building them.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hopctl": func() { os.Exit(command.Main()) }, "hopnode": func() { os.Exit(daemon.Main()) }})
}

func TestSurvey(t *testing.T) {
	s := suite{quick: true, binaries: filepath.Dir(must(exec.LookPath("hopctl")))}
	measure := func(c surveyCase) (cells []string, err error) {
		err = s.try(t.Context(), c.name, func(row *trial) { cells = c.measure(row) })
		return cells, err
	}
	for name, hasCall := range map[string]bool{"recall sparse, shuffled": true, "write trace": false} {
		cells, err := measure(surveyCases[slices.IndexFunc(surveyCases, func(c surveyCase) bool { return c.name == name })])
		require.NoError(t, err, name)
		require.Len(t, cells, len(surveyColumns), name)
		assert.Regexp(t, `^[\d.]+ .?s$`, cells[slices.Index(surveyColumns, "cluster")], name)
		assert.Equal(t, hasCall, cells[slices.Index(surveyColumns, "client")] != "", name)
	}
	_, err := measure(surveyCase{script: "describe-net missing"})
	assert.ErrorContains(t, err, "exit status 2")
}

func TestExpand(t *testing.T) {
	const step = " adc 1..2/1..3 --bits 4/5/6"
	assert.Equal(t, strings.Fields("adc 1 2 --bits 4"), expand(step, small))
	assert.Equal(t, strings.Fields("adc 1 2 3 --bits 6"), expand(step, tenfold))
}

func TestSurveyTimesEveryCommand(t *testing.T) {
	headings := regexp.MustCompile(`(?m)^## hopctl (.*\S)`).FindAllStringSubmatch(string(must(os.ReadFile("../docs/commands.md"))), -1)
	require.NotEmpty(t, headings)
	for _, heading := range headings {
		timed := regexp.MustCompile(`(^|; ?)` + heading[1] + `\b[^;]*$`)
		assert.True(t, slices.ContainsFunc(surveyCases, func(c surveyCase) bool { return timed.MatchString(c.script) }), heading[1])
	}
}
