package display

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		`naïve 猫 C:\it's`:         `naïve 猫 C:\it's`,
		"\x1b[2J\x1b]0;title\a":   `\x1b[2J\x1b]0;title\a`,
		"a\r\nb\tc\x00\x7f":       `a\r\nb\tc\x00\x7f`,
		"\u009b31m \x9b":          `\u009b31m \x9b`,
		"a\u202eb\u2028\uffff":    `a\u202eb\u2028\uffff`,
		"joined\u200d, \ufffd ok": "joined\u200d, \ufffd ok",
	} {
		assert.Equal(t, want, Plain(text))
		assert.Equal(t, want, Plain(want))
	}
}

func TestFit(t *testing.T) {
	assert.Equal(t, "abcde", Fit("abcde", 5, uniseg.StringWidth))
	assert.Equal(t, "ab…ef", Fit("abcdef", 5, uniseg.StringWidth))
	assert.Equal(t, "猫…", Fit("猫猫猫", 4, uniseg.StringWidth))
}

func TestTable(t *testing.T) {
	table := NewTable("name", "energy", "runs", "time")
	table.Add("猫", -12345678.0, 3, time.Second)
	table.Add("a\tb", 1.0/3, uint64(1000000), nil)
	table.Add("c", math.NaN())
	table.Add("d", math.Copysign(0, -1))
	var out strings.Builder
	require.NoError(t, table.Write(&out))
	assert.Equal(t, `name     energy     runs  time
猫    -12345678        3  1s
a\tb   0.333333  1000000  -
c             -
d             0
`, out.String())
}

func TestNumbersKeepTheDigitsThatMatter(t *testing.T) {
	for value, want := range map[float64]Numeral{
		2097151.5: "2097151.5", -1234.125: "-1234.125", math.Nextafter(2097151.3, 0): "2097151.3", 0.1234567: "0.1234567",
		1234567890123456: "1234567890123456", 1e7 / 3: "3333333", math.Pi: "3.14159", float64(float32(0.1)): "0.1",
		1e-9: "1e-09", 1e300: "1e+300", math.MaxFloat64: "1.79769e+308", math.Inf(1): "+Inf",
	} {
		assert.Equal(t, want, Rounded(value, 6))
	}
	assert.EqualValues(t, "0.1234567890123456", Exact(0.1234567890123456))
	assert.EqualValues(t, "1234.567", Exact(float32(1234.567)))
}

func TestCSVKeepsTextAndNumbersApart(t *testing.T) {
	for cell, want := range map[any]string{
		"=1+1": "'=1+1", " @SUM(A1)": "' @SUM(A1)", "-a.png": "'-a.png", "+1+1": "'+1+1", "a;=1": "a;'=1", "\t=1": `\t=1`,
		`a,"b"`: `a,"b"`, "-1": "-1", "": "", nil: "", true: "true",
		-6: "-6", -2.5: "-2.5", 1e9: "1000000000", 1e-9: "1e-09", float32(0.1): "0.1",
		math.Pi: strconv.FormatFloat(math.Pi, 'g', -1, 64),
	} {
		var out bytes.Buffer
		c, err := NewCSV(&out, "=cell", "next")
		require.NoError(t, err)
		require.NoError(t, c.Add(cell, math.NaN()))
		records, err := csv.NewReader(&out).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, [][]string{{"'=cell", "next"}, {want, ""}}, records)
	}
}

func TestCSVLeavesTheCallersBufferAlone(t *testing.T) {
	buffer := bufio.NewWriter(new(bytes.Buffer))
	_, err := NewCSV(buffer, "run")
	require.NoError(t, err)
	assert.Equal(t, len("run\n"), buffer.Buffered())
}

func TestCSVReportsAFailedWrite(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "rows.csv"))
	require.NoError(t, err)
	c, err := NewCSV(file, "run")
	require.NoError(t, err)
	require.NoError(t, file.Close())
	assert.ErrorIs(t, c.Add(1), os.ErrClosed)
}

// work counts to 40 on four goroutines, and then lasts for the given time of a fake clock.
func work(p *Progress, lasts time.Duration) {
	p.Set(20)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() { p.Add(5) })
	}
	workers.Wait()
	time.Sleep(lasts)
	p.Close()
	p.Close()
}

func TestProgressShowsOnlyLongWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shown := func(total int64, lasts time.Duration) string {
			var out strings.Builder
			work(startProgress(&out, "recall\x1b", total), lasts)
			return out.String()
		}
		assert.Empty(t, shown(100, 450*time.Millisecond))
		assert.Regexp(t, `recall\\x1b +40%.*\(40/100\).*\r$`, shown(100, time.Second))
		assert.Regexp(t, `recall\\x1b \(40\) \[2s\].*\r$`, shown(0, 2500*time.Millisecond))
		assert.NotContains(t, shown(10, time.Second), "40/10")
	})
}

func TestProgressIsSilentInAFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file, err := os.Create(filepath.Join(t.TempDir(), "log"))
		require.NoError(t, err)
		work(NewProgress(file, "recall", 100), time.Minute)
		assert.Equal(t, 80, Width(file))
		info, err := file.Stat()
		require.NoError(t, err)
		assert.Zero(t, info.Size())
		require.NoError(t, file.Close())
	})
}
