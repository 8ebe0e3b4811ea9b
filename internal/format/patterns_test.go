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
		"packed":             "1011\n0100",
		"spaces":             " 1  -1  1 +1 \n\n-1  1 -1 -1 \n",
		"savetxt":            "# patterns\n1.0e+00 -1.0e+00 1.0e+00 1.0e+00\n-1.0e+00 1.0e+00 -1.0e+00 -1.0e+00\n",
		"excel":              "\ufeff1,0,1,1\r\n0,1,0,0\r\n,,,\r\n",
		"old mac":            "1,0,1,1\r0,1,0,0\r",
		"german":             "sep=;\n1,0;-1,0;1,0;1,0\n-1,0;1,0;-1,0;-1,0\n",
		"german, spaces":     "1,0 0,0 1,0 1,0\n0,0 1,0 0,0 0,0\n",
		"utf-16":             utf16,
		"titled":             "My patterns\nExported 2024\n\np10,p11,p12,p13\n1, 0, 1, 1\n0, 1, 0, 0\n",
		"header like pbm":    "P1 P2 P3 P4\n1 0 1 1\n0 1 0 0\n",
		"minus":              "1 −1 1 1\n−1 1 −1 −1\n",
		"quoted":             "\"1\",\"0\",\"1\",\"1\"\n\"0\",\"1\",\"0\",\"0\"\n",
		"named":              "A 1 0 1 1\nB 0 1 0 0\n",
		"named, packed":      "A,1011\nB,0100\n",
		"pandas":             ",0,1,2,3\n0,1,0,1,1\n1,0,1,0,0\n",
		"pandas, tabs":       "\t0\t1\t2\t3\n0\t1\t0\t1\t1\n1\t0\t1\t0\t0\n",
		"pandas, bare":       "0,1,2,3\nTrue,False,True,True\nFalse,True,False,False\n",
		"id column":          "ID;a;b;c;d\n0;1;0;1;1\n1;0;1;0;0\n",
		"margin":             ",,,,\n,a,b,c,d\n,1,0,1,1\n,0,1,0,0\n",
		"python":             "[[1, 0, 1, 1],\n [0, 1, 0, 0]]\n",
		"label last":         "1,0,1,1,cat\n0,1,0,0,big dog\n",
		"label last, spaces": "1011 a big cat\n0100 dog\n",
		"numbered classes":   "id,a,b,class,c,d,label\n0,1,0,1,1,1,0\n1,0,1,1,0,0,1\n",
		"notes":              "a,b,c,d,note\n1,0,1,1\n0,1,0,0,checked\n",
		"names of words":     "capital letter A 1 0 1 1\nB 0 1 0 0\n",
		"names of files":     "0.png,1,0,1,1\n1.png,0,1,0,0\n",
		"separator in name":  "name,a,b,c,d\nA;x,1,0,1,1\nB,0,1,0,0\n",
		"line end in name":   "name,a,b,c,d\n\"A\nx\",1,0,1,1\nB,0,1,0,0\n",
		"declared bar":       "sep=|\n1|0|1|1\n0|1|0|0\n",
		"pandas, labelled":   ",0,1,2,3,label\n0,1,0,1,1,1\n1,0,1,0,0,0\n",
		"pandas, no index":   "0,1,2,3,label\n1,0,1,1,7\n0,1,0,0,2\n",
		"pandas, printed":    "   a  b  c  d\n0  1  0  1  1\n1  0  1  0  0\n",
		"r":                  "\"V1\" \"V2\" \"V3\" \"V4\"\n\"1\" 1 0 1 1\n\"2\" 0 1 0 0\n",
		"title like header":  "Pattern set number one\n1 0 1 1\n0 1 0 0\n",
		"python, one line":   "[[1, 0, 1, 1], [0, 1, 0, 0]]",
		"numpy, wrapped":     "array([[ 1., -1.,\n  1.,  1.],\n [-1.,  1., -1.,\n -1.]], dtype=float32)\n",
		"matlab":             "[1 0 1 1;\n 0 1 0 0];\n",
		"fenced":             "```\n1011\n0100\n```\n",
		"banner":             "#.......#\n#.......#\n#.......#\n1011\n0100\n",
		"drawn":              "#.\n##\n\n.#\n..\n",
		"drawn, titled":      "X\r\nX .\r\nX X\r\ndigit 1\r\n. X\r\n. .",
		"matrix market":      "%%MatrixMarket matrix array integer general\n2 4\n1\n0\n0\n1\n1\n0\n1\n0\n",
		"remarks":            "1 0 1 1 # first\n% note\n0 1 0 0\n",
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
		{"1 0 1\nx 0 1\n", 2, `"x"`},
		{"A 0 1\nB 0 1\n1 1 0\n", 3, "mixes"},
		{"1 0 O\n", 1, `"O"`},
		{"1 O 1\n0 O 1\n", 1, `"O"`},
		{"a,b,c\n1,(1),1\n1,(1),1\n", 2, `"(1)"`},
		{"a,b,c\n1,0,yes\n1,0,no\n", 2, `"yes"`},
		{"name,a,b\nA,,\nB,1,0\nC,0,1\n", 2, "1 cell,"},
		{"a,b,Total\n1,0,1\n", 1, "summary"},
		{"name,a,b\n\"A,1,0\nB,0,1\n", 2, "quote is not closed"},
		{"[[1 0 ... 1]\n [1 0 ... 1]]\n", 1, "left out"},
		{"[[[1 0]\n  [0 1]]]\n", 1, "three deep"},
		{"[[1 0]\n [0 1\n", 2, "not closed"},
		{"[1] 1 0 1\n", 1, "outside the brackets"},
		{"101\n010\n101\n\n111\n100\n111\n", 1, "each block"},
		{"#.#\n#.\n", 2, "2 wide"},
		{"#o#\n#.#\n", 1, "'o'"},
		{"#.\n.#\n\n#.#\n.#.\n", 4, "3x2"},
		{"%%MatrixMarket matrix array real general\n1 2\n1\n3\n", 0, "row 1 and column 2"},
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

func TestDrawingsHaveAShape(t *testing.T) {
	got, err := collect(PatternOptions{}, save(t, "a.txt", "T\n###\n.?.\n"))
	require.NoError(t, err)
	require.Len(t, got, 1)
	assert.Equal(t, []int{3, 2, 2}, []int{got[0].Width, got[0].Height, got[0].Line})
	assert.Equal(t, "111101", got[0].Known.String())
	assert.Equal(t, "11001111", bitsOf(t, "#.\n##\n", PatternOptions{Width: 4, Height: 2}))
}

func TestFolderOfPicturesLeavesNotesOut(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{"a.pbm": "P1 2 1 01", "license.pbm": "P1 2 1 10", "labels.txt": "0\n1\n", "notes.md": "mine"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	got, err := collect(PatternOptions{}, folder)
	require.NoError(t, err)
	require.Len(t, got, 2)
	assert.Equal(t, []string{"a.pbm", "license.pbm"}, []string{got[0].Name, got[1].Name})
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
