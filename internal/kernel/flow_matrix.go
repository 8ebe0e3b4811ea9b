package kernel

// Matrix is a view of rows that lie Stride elements apart in Data.
type Matrix[W Weight] struct {
	Data                  []W
	Rows, Columns, Stride int
}

// NewMatrix views data as whole rows of the given length.
func NewMatrix[W Weight](data []W, columns int) Matrix[W] {
	return Matrix[W]{data, len(data) / max(columns, 1), columns, columns}
}

// Row shares the memory of row i.
func (m Matrix[W]) Row(i int) []W { return m.Data[i*m.Stride:][:m.Columns] }

// Part shares the memory of a block.
func (m Matrix[W]) Part(row, rows, column, columns int) Matrix[W] {
	if rows == 0 || columns == 0 {
		return Matrix[W]{nil, rows, columns, 0}
	}
	return Matrix[W]{m.Data[row*m.Stride+column:][:(rows-1)*m.Stride+columns], rows, columns, m.Stride}
}

// MulAdd adds a b to c, with b rounded to float32. Every element of c takes its terms one by one in the order of b's
// rows, so a product can be cut into blocks in any way, with the same bits, if the blocks of b's rows come in order.
func MulAdd[W Weight](c, a Matrix[float32], b Matrix[W]) {
	if c.Rows != a.Rows || a.Columns != b.Rows || b.Columns != c.Columns {
		panic("kernel: MulAdd of matrices that do not fit")
	}
	if c.Rows == 0 || c.Columns == 0 || b.Rows == 0 {
		return
	}
	_, _, _ = c.Row(c.Rows-1), a.Row(a.Rows-1), b.Row(b.Rows-1) // The assembly checks no bounds.
	mulAdd(c, a, b)
}

func mulAddPortable[W Weight](c, a Matrix[float32], b Matrix[W]) {
	for k := range b.Rows {
		terms := b.Row(k)
		for i := range c.Rows {
			factor, sums := a.Data[i*a.Stride+k], c.Row(i)[:len(terms)]
			for j, term := range terms {
				sums[j] += factor * float32(term)
			}
		}
	}
}

// Repeat views one row as a matrix of equal ones.
func Repeat(row []float32, rows int) Matrix[float32] { return Matrix[float32]{row, rows, len(row), 0} }

// MixRows is Mix for each row of dst, with that row's element of c. It is quicker where rows are short.
func MixRows(dst Matrix[float32], a float32, x Matrix[float32], b float32, y Matrix[float32], c []float32) {
	if dst.Rows > 0 && dst.Columns > 0 {
		mixRows(dst.Part(0, dst.Rows, 0, dst.Columns), a, x.Part(0, dst.Rows, 0, dst.Columns), b, y.Part(0, dst.Rows, 0, dst.Columns), c[:dst.Rows])
	}
}

func mixRowsPortable(dst Matrix[float32], a float32, x Matrix[float32], b float32, y Matrix[float32], c []float32) {
	for i := range dst.Rows {
		Mix(dst.Row(i), a, x.Row(i), b, y.Row(i), c[i])
	}
}

// SumRows sets sums[i] to the Sum of row i, which is not empty.
func SumRows(sums []float32, x Matrix[float32]) {
	if len(sums) > 0 {
		sumRows(sums, x.Part(0, len(sums), 0, x.Columns))
	}
}

func sumRowsPortable(sums []float32, x Matrix[float32]) {
	for i := range sums {
		sums[i] = Sum(x.Row(i))
	}
}
