package instance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

func save(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestMatrixLayouts(t *testing.T) {
	want := [4][4]float64{{0, 1, 2, 3}, {1, 0, 4, 5}, {2, 4, 0, 6}, {3, 5, 6, 0}}
	for layouts, values := range map[string]string{
		"FULL_MATRIX":                   "9 1 2 3 1 9\n4 5 2 4 9 6 3 5 6 9",
		"UPPER_ROW LOWER_COL":           "1 2 3 4 5 6",
		"LOWER_ROW UPPER_COL":           "1 2 4 3 5 6",
		"UPPER_DIAG_ROW LOWER_DIAG_COL": "0 1 2 3 0 4 5 0 6 0",
		"LOWER_DIAG_ROW UPPER_DIAG_COL": "0 1 0 2 4 0 3 5 6 0",
	} {
		for layout := range strings.FieldsSeq(layouts) {
			tsp, err := ReadTSP(save(t, "a.tsp", "dimension: 4\r\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT:"+layout+"\nEDGE_WEIGHT_SECTION\n"+values), "")
			require.NoError(t, err)
			for k := range 16 {
				assert.InDelta(t, want[k/4][k%4], tsp.Distance(k/4, k%4), 0, layout)
			}
		}
	}
}

func TestDistances(t *testing.T) {
	library := func(metric, rows string) string {
		return "DIMENSION: 2\nEDGE_WEIGHT_TYPE: " + metric + "\nNODE_COORD_SECTION\n" + rows + "\nEOF\n"
	}
	const plane = "1 0 0\n2 3.3 4.1"
	for content, want := range map[string]float64{
		library("EUC_2D", plane): 5, library("CEIL_2D", plane): 6, library("MAN_2D", plane): 7,
		library("MAX_2D", plane): 4, library("ATT", plane): 2, library("EUC_3D", "1 0 0 0\n2 2 3 6"): 7,
		library("GEO", "1 0 0\n2 0 1.30"): 167, "0 0\n1.5 2\n9 9": 2.5, "Cities\nname;x;y\nA;0;0\nB;1,5;2": 2.5,
		"1 0 0\n2 3 4\n3 1 1\n4 2 2": 5, ",A,B,C\nA,0,7,1\nB,2,0,3\nC,4,5,0": 7,
		"0 0 New York\n3 4 Ulm\n": 5, "Rio de Janeiro 0 0\nUlm 3 4\nRome 9 9\nBonn 8 8": 5, "3\n0 0\n3 4\n9 9": 5, "0 0\n1 0": 1,
		"x,y,demand\n0,0,7\n3,4,1\n6,8,2": 5, "id,name,x,y,z\n7,A,0,0,0\n9,B,3,4,12": 13, "name,x,y\nA;a,0,0\nB,3,4\nC,9,9": 5,
	} {
		tsp, err := ReadTSP(save(t, "a", content), "")
		require.NoError(t, err, content)
		assert.InDelta(t, want, tsp.Distance(0, 1), 0, content)
	}
	for content, advice := range map[string]string{
		"0 3\n3 0\n": "--format", "10 0 0\n20 3 4\n30 6 8\n": "--format", "4\n0 0\n3 4\n9 9\n": "promises 4", "0,1\n0.5,0.5\n3.5,4.5\n": "header or data",
	} {
		_, err := ReadTSP(save(t, "a", content), "")
		require.ErrorContains(t, err, advice)
	}
	var tour strings.Builder
	require.NoError(t, WriteTour(&tour, "a\nb", []int{1, 0}))
	assert.Equal(t, "NAME : a b\nTYPE : TOUR\nDIMENSION : 2\nTOUR_SECTION\n2\n1\n-1\nEOF\n", tour.String())
}

func TestGraphs(t *testing.T) {
	for _, content := range []string{
		"3 2\r\n3 2 1\r\n1 2 1\r\n", "c a, b\np col 3 3\ne 1 2\ne 2 1\ne\t2 3\n", "0,1,0\n1,0,1\n0,1,0\n",
		"%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n",
	} {
		g, err := ReadGraph(save(t, "g", content), "")
		require.NoError(t, err, content)
		assert.Equal(t, []Pair{{Row: 0, Column: 1, Weight: 1}, {Row: 1, Column: 2, Weight: 1}}, g.Edges, content)
	}
	g, err := ReadGraph(save(t, "g", "p edge 2 0\nn 2 7\n"), "")
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 7}, g.VertexWeights)
	for content, advice := range map[string]string{
		"3 2\n1 2 1\n": "promises 2", "0 1\n1 2\n2 3\n3 4\n4 0\n": "list of edges", "p edge 268435456 0\nn 1 2\n": "0 entries for",
	} {
		_, err = ReadGraph(save(t, "g", content), "")
		require.ErrorContains(t, err, advice)
	}
}

func TestQuadraticConventions(t *testing.T) {
	for name, content := range map[string]string{
		"a.sparse": "2 2\n1 1 -1\n1 2 3\n", "orlib.txt": "1\n2 2\n1 1 -1\n1 2 3\n", "a.qubo": "c x\np qubo 0 2 1 1\n0 0 -1\n0 1 6\n",
		"dimod.txt": "# vartype=BINARY\n0 0 -1\n1 0 2\n0 1 4\n", "a.csv": "-1,2\n4,0\n",
		"pandas.csv": ",0,1\n0,-1,2\n1,4,0\n", "terms.csv": "i,j,bias\n0,0,-1\n1,0,2\n0,1,4\n",
		"moved.csv": "Model 3\nbias,i,j\n-1,0,0\n2,1,0\n4,0,1\n", "indexed.csv": ",u,v,bias\n0,0,0,-1\n1,1,0,2\n2,0,1,4\n",
		"wordy.csv": "i,j,bias,a,b,c,d,e\n0,0,-1,w,x,y,z\n1,0,2,w,x,y,z,z\n0,1,4,w,x,y,z,z\n", "ruled.txt": "i j bias\n--- --- ----\n0 0 -1\n0 1 6\n",
		"noted.csv": "Terms\nrow;note;value;col\n0;linear;-1;0\n1;;6;0\n", "titled.txt": "terms as i j bias\n0 0 -1\n0 1 6\n",
	} {
		q, err := ReadQuadratic(save(t, name, content), "", QUBO, 0)
		require.NoError(t, err, name)
		assert.Equal(t, []float64{-1, 0}, q.Linear, name)
		assert.Equal(t, []Pair{{Row: 0, Column: 1, Weight: 6}}, q.Pairs, name)
		assert.Equal(t, name == "orlib.txt", q.Maximize, name)
	}
	for content, advice := range map[string]string{
		"2 1\n1 2 3\n": "--format", "0 0 1\n0 1 2\n1 1 3\n": "--format", "2\n1 0\n1 0\n": "--problem", "# vartype=SPIN\n0 1 1": "ising",
		"0,1,2\n1,2,5\n0,3,1\n0,0,-1\n": "--format", "0 268435455 1\n": "without gaps",
		"i,j,bias\n0,0,\n0,1,2\n": "line 2: the row has 2 cells",
	} {
		_, err := ReadQuadratic(save(t, "a", content), "", QUBO, 0)
		require.ErrorContains(t, err, advice)
	}
}

func BenchmarkReadGraph(b *testing.B) {
	const vertices, edges = 100_000, 300_000
	text, random := fmt.Appendln(nil, vertices, edges), rand.New(rand.NewPCG(1, 2))
	for range edges {
		text = fmt.Appendln(text, 1+random.IntN(vertices), 1+random.IntN(vertices), 1)
	}
	path := save(b, "g", string(text))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, err := ReadGraph(path, "")
		require.NoError(b, err)
	}
}

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{
		"3 2\n3 2 1\n1 2 1\n", "c a\np edge 3 1\ne 1 2\nn 1 2\n", "p qubo 0 2 1 0\n0 0 -1\n", "x,y\n0,1\n2,3\n", "bias,i,j\n2,0,1\n",
		"DIMENSION: 1\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 0 0\n", "%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n",
	} {
		f.Add(seed)
	}
	path := save(f, "a", "")
	f.Fuzz(func(t *testing.T, content string) {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, tspErr := ReadTSP(path, "")
		_, graphErr := ReadGraph(path, "")
		_, quadraticErr := ReadQuadratic(path, "", QUBO, 1)
		for _, err := range []error{tspErr, graphErr, quadraticErr} {
			if err != nil {
				require.ErrorAs(t, err, new(*source.Error))
			}
		}
	})
}
