package format

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/raw"
)

func TestSpellingsOfWeights(t *testing.T) {
	for name, content := range map[string]string{
		"plain":             "0,1,2\n3,0,4.5\n5,6,0\n",
		"german":            "Gewichte\r\n;A;B;C\r\nA;0;1;2\r\nB;3;0;4,5\r\nC;5;6;0\r\n;;;\r\n",
		"pandas":            ",0,1,2\n0,0,1,2\n1,3,0,4.5\n2,5,6,0\n",
		"pandas, bare":      "0,1,2\n0,1,2\n3,0,4.5\n5,6,0\n",
		"pandas, printed":   "   0  1    2\n0  0  1  2.0\n1  3  0  4.5\n2  5  6  0.0\n",
		"numbered":          "W,1,2,3\n1,0,1,2\n2,3,0,4.5\n3,5,6,0\n",
		"columns moved":     ",20,10,30\n10,1,0,2\n20,0,3,4.5\n30,6,5,0\n",
		"names last":        "A,B,C,name\n0,1,2,A\n3,0,4.5,B\n5,6,0,C\n",
		"names last, moved": "C,B,A,\n2,1,0,A\n4.5,0,3,B\n0,6,5,C\n",
		"matrix market":     "%%MatrixMarket matrix array real general\n%\n3 3\n0\n3\n5\n1\n0\n6\n2\n4.5\n0\n",
	} {
		w, err := OpenWeights(save(t, "w", content))
		require.NoError(t, err, name)
		var got []float64
		for chunk, err := range w.Chunks() {
			require.NoError(t, err)
			got = append(got, raw.As[float64](chunk)...)
		}
		assert.Equal(t, []float64{0, 1, 2, 3, 0, 4.5, 5, 6, 0}, got, name)
	}
}

func TestEdges(t *testing.T) {
	w, err := OpenWeights(save(t, "w", "from,to\nZo\u00eb,b\nb,Zoe\u0308\nb,Zo\u00eb\n"))
	require.NoError(t, err)
	assert.Equal(t, []string{"Zo\u00eb", "b"}, w.Names)
	assert.Equal(t, []Entry{{Row: 0, Column: 1, Weight: 2}, {Row: 1, Column: 0, Weight: 1}}, w.Entries)
	for content, cause := range map[string]string{
		"i,j,w\n0,1,2\n1,2,3\n2,0,4\n": "which way", "from,to,w\na,,1\n": "is empty", "a b {'weight': 2}\n": "NetworkX",
		"AVAL DD1\ndd1 AVAL\n": "letter case",
	} {
		_, err := OpenWeights(save(t, "w", content))
		require.ErrorContains(t, err, cause)
	}
}

func TestHeadersOfNumbers(t *testing.T) {
	for _, content := range []string{",2021,2022\nAnn,1,5\nBo,3,4\n", "name,1,2\nAnn,1,5\nBo,3,4\n", "Ann,1,5\nBo,3,4\n"} {
		a, err := ReadArray(save(t, "a", content))
		require.NoError(t, err, content)
		assert.Equal(t, Array{2, 2, []float64{1, 5, 3, 4}}, a, content)
	}
	for content, rows := range map[string]int{"0,1,2\n0.5,1.0,2.0\n1.5,0.0,3.0\n": 2, "Ann,1,2,3\nBo,2,4,6\nCy,3,6,9\n": 3, "0.0 1.0 2.0\n4.0 1.0 3.0\n": 2} {
		a, err := ReadArray(save(t, "a", content))
		require.NoError(t, err, content)
		assert.Equal(t, rows, a.Rows, content)
	}
	for _, content := range []string{"worker,2021,2022\nAnn,1,5\nBo,3,4\n", "0,1,2\n4,1,3\n"} {
		_, err := ReadArray(save(t, "a", content))
		requireFault(t, err, 1, "like a header")
	}
}

func TestLabels(t *testing.T) {
	for _, content := range []string{
		"big cat\r\n7\r\n", "Pets\nLabel\nbig cat\n7\n", "id,label\n0,big cat\n1,7\n", "file;category\na.png;big cat\nb.png;7\n",
		",0\n0,big cat\n1,7\n", "big cat\n7.000000000000000000e+00\n", npy("|S7", "False", "2,", "big cat7\x00\x00\x00\x00\x00\x00"),
	} {
		labels, err := Labels(save(t, "l", content))
		require.NoError(t, err, content)
		assert.Equal(t, []string{"big cat", "7"}, labels, content)
	}
	labels, err := Labels(save(t, "l", "cat\nclass\ntench, a fish\n"))
	require.NoError(t, err)
	assert.Equal(t, []string{"cat", "class", "tench, a fish"}, labels)
	_, err = Labels(save(t, "l", "a.png,cat\nb.png,dog\n"))
	requireFault(t, err, 1, "one label on each line")
}

func TestPatternsTakeTheLabelsOfTheirTable(t *testing.T) {
	labelsOf := func(content string) (labels []string) {
		patterns, err := collect(PatternOptions{}, save(t, "p", content))
		require.NoError(t, err, content)
		for _, p := range patterns {
			labels = append(labels, p.Label)
		}
		return labels
	}
	for _, content := range []string{
		"a,b,c,label\n1,0,1,big cat\n0,1,1,7\n", "Pets\n;Class;a;b\n;big cat;1;0\n;7;0;1\n", ",0,1,2,target\n0,1,0,1,big cat\n1,0,1,1,7\n",
		"name,class,a,label,b\nx,1,1,big cat,0\ny,0,0,7.000000000000000000e+00,1\n",
	} {
		assert.Equal(t, []string{"big cat", "7"}, labelsOf(content), content)
	}
	assert.Equal(t, []string{"cat", "", "dog"}, labelsOf("a,b,label\n1,0,cat\n0,1,\n1,1,dog\n"))
	assert.Equal(t, []string{"", ""}, labelsOf("name,a,b\ncat,1,0\ndog,0,1\n"))

	for cell, cause := range map[string]string{"caf\xe9": "not UTF-8", strings.Repeat("a", 257): "limit of 256"} {
		patterns, err := collect(PatternOptions{}, save(t, "p", "id,a,b,label\n0,1,0,cat\n1,0,1,"+cell+"\n"))
		require.NoError(t, err)
		assert.Empty(t, patterns[1].Label)
		requireFault(t, patterns[1].LabelErr, 3, cause)
	}
}
