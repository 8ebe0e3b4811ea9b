package kernel

import "github.com/hopnet-project/hopnet/internal/raw"

// visitGroup divides the number of visits that dotDigits and screen take.
const visitGroup = 8

// digitPlane is one signed digit, worth 2^shift, of each of a run's overlaps.
type digitPlane struct {
	digits []int8 // of each 64 patterns, number 8b+j is at 8j+b, so that a word's bits j select eight adjacent digits
	shift  uint
	sum    int64 // of the digits
}

// excess lists the patterns whose top digit is too large for a byte, with the part that the byte lacks.
type excess struct {
	patterns [maxLarge]uint32
	amounts  [maxLarge]int32
	count    int
}

// dot adds up the amounts of the patterns whose bits are set in row.
func (e *excess) dot(row []uint64) (sum int32) {
	for j, p := range e.patterns[:e.count] {
		sum += e.amounts[j] * int32(row[p>>6]>>(p&63)&1)
	}
	return sum
}

// cutDigitsPortable takes a field of width bits from each value, field = (m[p]+bias)>>shift, and stores it less
// 2^(width-1) as a digit. It returns the sum of the fields, and whether m[p]+bias had no bits above any of them.
func cutDigitsPortable(digits []int8, m []int32, bias uint32, shift, width uint) (sum int, fits bool) {
	var seen uint32
	for p, value := range m {
		field := (uint32(value) + bias) >> shift
		seen |= field
		field &= 1<<width - 1
		sum += int(field)
		digits[p&^63|p&7<<3|p>>3&7] = int8(field - 1<<(width-1))
	}
	return sum, seen>>width == 0
}

// dotDigitsPortable is sums[k] = sum_p (bit p of row visits[k]) * (digit p + its excess). It reports whether all those
// rows are within rows.
func dotDigitsPortable(sums []int32, rows []uint64, visits []uint32, digits []int8, large *excess) bool {
	const (
		ones  = 0x0101010101010101
		bytes = 0x00ff00ff00ff00ff
	)
	stride, octets := len(digits)/64, raw.As[uint64](raw.Bytes(digits))
	for k, i := range visits {
		if (int(i)+1)*stride > len(rows) {
			return false
		}
		row, sum := rows[int(i)*stride:][:stride], int32(0)
		for w, word := range row {
			var quarters uint64 // four 16-bit sums of selected digit + 128
			for _, octet := range (*[8]uint64)(octets[8*w:]) {
				raised := octet&(word&ones*0xff) ^ ones<<7
				quarters += raised&bytes + raised>>8&bytes
				word >>= 1
			}
			sum += int32(quarters*0x0001000100010001>>48) - 64*128
		}
		sums[k] = sum + large.dot(row)
	}
	return true
}

// screenPortable estimates how far each neuron is from changing. Its field less its cut is
// g = sums[k]<<shift + base - cuts[k], and gap more if it is off. margins[k] is g if it is on and -1-g if it is off, so
// it is negative where the neuron wants to change. Bit k of low says that margins[k] < slack.
func screenPortable(margins []int64, sums []int32, cuts []int64, off uint64, shift uint, base, gap, slack int64) (low uint64) {
	for k, cut := range cuts {
		turn := -int64(off >> (k & 63) & 1)
		margins[k] = (int64(sums[k])<<(shift&63) + base - cut + gap&turn) ^ turn
		low |= uint64(margins[k]-slack) >> 63 << (k & 63)
	}
	return low
}
