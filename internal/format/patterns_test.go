package format

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func save(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func collect(o PatternOptions, paths ...string) (patterns []Pattern, err error) {
	for p, err := range Patterns(paths, o) {
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

// bitsOf reads content as patterns, and joins them with spaces.
func bitsOf(t *testing.T, content string, o PatternOptions) string {
	t.Helper()
	o.Stdin = strings.NewReader(content)
	patterns, err := collect(o, "-")
	require.NoError(t, err)
	var rows []string
	for _, p := range patterns {
		rows = append(rows, p.Bits.String())
	}
	return strings.Join(rows, " ")
}

func requireFault(t *testing.T, err error, line int, cause string) {
	t.Helper()
	var fault *Error
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, line, fault.Line, fault.Cause)
	assert.Contains(t, fault.Cause, cause)
}

func TestSpellingsOfPatterns(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("1\t-1\t1\t1\r\n-1\t1\t-1\t-1\r\n")
	require.NoError(t, err)
	for name, content := range map[string]string{
		"packed":          "1011\n0100",
		"spaces":          " 1  -1  1 +1 \n\n-1  1 -1 -1 \n",
		"savetxt":         "# patterns\n1.0e+00 -1.0e+00 1.0e+00 1.0e+00\n-1.0e+00 1.0e+00 -1.0e+00 -1.0e+00\n",
		"excel":           "\ufeff1,0,1,1\r\n0,1,0,0\r\n,,,\r\n",
		"old mac":         "1,0,1,1\r0,1,0,0\r",
		"german":          "sep=;\n1,0;-1,0;1,0;1,0\n-1,0;1,0;-1,0;-1,0\n",
		"german, spaces":  "1,0 0,0 1,0 1,0\n0,0 1,0 0,0 0,0\n",
		"utf-16":          utf16,
		"titled":          "My patterns\nExported 2024\n\np10,p11,p12,p13\n1, 0, 1, 1\n0, 1, 0, 0\n",
		"header like pbm": "P1 P2 P3 P4\n1 0 1 1\n0 1 0 0\n",
		"minus":           "1 −1 1 1\n−1 1 −1 −1\n",
		"quoted":          "\"1\",\"0\",\"1\",\"1\"\n\"0\",\"1\",\"0\",\"0\"\n",
		"named":           "A 1 0 1 1\nB 0 1 0 0\n",
		"named, packed":   "A,1011\nB,0100\n",
		"pandas":          ",0,1,2,3\n0,1,0,1,1\n1,0,1,0,0\n",
		"pandas, tabs":    "\t0\t1\t2\t3\n0\t1\t0\t1\t1\n1\t0\t1\t0\t0\n",
		"pandas, bare":    "0,1,2,3\nTrue,False,True,True\nFalse,True,False,False\n",
		"id column":       "ID;a;b;c;d\n0;1;0;1;1\n1;0;1;0;0\n",
		"margin":          ",,,,\n,a,b,c,d\n,1,0,1,1\n,0,1,0,0\n",
		"python":          "[[1, 0, 1, 1],\n [0, 1, 0, 0]]\n",
		"remarks":         "1 0 1 1 # first\n% note\n0 1 0 0\n",
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, "1011 0100", bitsOf(t, content, PatternOptions{})) })
	}
	assert.Equal(t, "101", bitsOf(t, "1.0\n-1.0\n1.0\n", PatternOptions{}), "a column is one pattern")
}

func TestFaultsInTextPatterns(t *testing.T) {
	for _, c := range []struct {
		content string
		line    int
		cause   string
	}{
		{"", 0, "no patterns"},
		{"a,b,c\n", 0, "no patterns"},
		{"1 0 1\n1 0 1\n1 0\n", 3, "2 cells"},
		{"101\r\n10\r\n", 2, "2 neurons"},
		{"1 O 1\n1 0 1\n", 1, `"O"`},
		{"x 0 1\n1 0 1\n", 1, `"x"`},
		{"1 0 1\nx 0 1\n", 1, "mixes"},
		{"l011\n1011\n", 1, `"l011"`},
		{"#N/A,0,1\n1,0,1\n", 1, "#N/A"},
		{"NaN,NaN,NaN\n1,0,1\n", 1, "NaN"},
		{",0,1\n1,0,1\n", 1, "empty"},
		{"A,1,0\nB,0,1\nTotal,1,1\n", 3, "summary"},
		{"1,,1\n", 1, "empty"},
		{"1 0 1\n1 -1 1\n", 2, "both 0 and -1"},
		{"1 0 1\n1 0.5 1\n", 2, "not a pattern value"},
		{"01 00 01\n", 1, "not a pattern value"},
		{"1\n10\n", 2, "one value each"},
		{"\x01\x00\x02", 0, "neither text"},
	} {
		t.Run(c.content, func(t *testing.T) {
			_, err := collect(PatternOptions{}, save(t, "p.txt", c.content))
			requireFault(t, err, c.line, c.cause)
		})
	}
	_, err := collect(PatternOptions{}, filepath.Join(t.TempDir(), "absent\x1b[2J"))
	requireFault(t, err, 0, "")
	assert.NotContains(t, err.Error(), "\x1b")
}

func TestUnknownsNamesAndOptions(t *testing.T) {
	paths := []string{save(t, "one.txt", "1 ? -1\n"), save(t, "many.txt", "101\n\n?11\n000\n")}
	got, err := collect(PatternOptions{First: 3, Invert: true}, paths...)
	require.NoError(t, err)
	require.Len(t, got, 3)
	assert.Equal(t, []string{"one.txt", "many.txt#0", "many.txt#1"}, []string{got[0].Name, got[1].Name, got[2].Name})
	assert.Equal(t, []string{"101", "", "011"}, []string{got[0].Known.String(), got[1].Known.String(), got[2].Known.String()})
	assert.Equal(t, "001", got[0].Bits.String())
	assert.Equal(t, 3, got[2].Line)
}

func TestStandardInputCanBeReadAgain(t *testing.T) {
	patterns := Patterns([]string{"-"}, PatternOptions{Stdin: bytes.NewBufferString("101\n010\n")})
	for range 2 {
		var rows []string
		for p, err := range patterns {
			require.NoError(t, err)
			rows = append(rows, p.Bits.String())
		}
		assert.Equal(t, []string{"101", "010"}, rows)
	}
}

func TestFolderInNaturalOrder(t *testing.T) {
	folder := t.TempDir()
	_, err := collect(PatternOptions{}, folder)
	requireFault(t, err, 0, "no files")
	for _, name := range []string{"a10.txt", "A2.txt", "a1.txt", ".DS_Store", "Thumbs.db", "README.md"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("101"), 0o600))
	}
	got, err := collect(PatternOptions{}, folder)
	require.NoError(t, err)
	require.Len(t, got, 3)
	assert.Equal(t, []string{"a1.txt", "A2.txt", "a10.txt"}, []string{got[0].Name, got[1].Name, got[2].Name})
}
