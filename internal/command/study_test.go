package command

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/study"
)

func rowOf(load float64, results ...study.Estimate) study.Row {
	row := study.Row{Parameters: study.Fields{{Name: "load", Value: load}, {Name: "trials", Value: 2}}}
	for k, result := range results {
		row.Results = append(row.Results, study.Field{Name: string(rune('a' + k)), Value: result})
	}
	return row
}

func TestEachRowIsInItsFileAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	require.NoError(t, os.WriteFile(path, []byte("old\n"), 0o600))
	content := func() string {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(data)
	}
	var files outputs
	add, err := startRows(&files, path)
	require.NoError(t, err)
	assert.Equal(t, "old\n", content())
	require.NoError(t, add(rowOf(0.1, study.Estimate{Value: 1, Error: 0.25})))
	require.NoError(t, add(rowOf(0.2, study.Estimate{Value: 0.5, Error: math.NaN()})))
	const want = "load,trials,a,a_se\n0.1,2,1,0.25\n0.2,2,0.5,\n"
	assert.Equal(t, want, content())
	files.discard()
	assert.Equal(t, want, content())
}

func TestATableRoundsToItsErrorsAndLeavesOutEmptyColumns(t *testing.T) {
	none := study.Estimate{Value: math.NaN(), Error: math.NaN()}
	var table strings.Builder
	require.NoError(t, studyRows{
		rowOf(0.1, study.Estimate{Value: 0.123456, Error: 0.00789}, none, study.Estimate{Value: 28524950}),
		rowOf(0.2, study.Estimate{Value: -4993.6, Error: 96.2}, none, none),
	}.write(&table, 80))
	assert.Equal(t, `trials 2

load  a                c
 0.1  0.1235 ± 0.0079  28524950
 0.2  -4994 ± 96       -
`, table.String())
}
