package display

import (
	"math"
	"reflect"
	"strconv"
)

// Numeral is a number that is spelled already. A table aligns it as a number.
type Numeral string

// Exact spells a number so that it reads back the same. It is for those that a user gave.
func Exact[F float32 | float64](value F) Numeral {
	return Numeral(exact(float64(value)+0, reflect.TypeFor[F]().Bits())) // -0 + 0 is 0
}

// Rounded spells a number with so many significant digits, or all before the point if those are more. A decimal of up
// to 12 digits is not rounded: it is most likely a user's number or a sum of such, and hardly a chance result.
func Rounded(value float64, digits int) Numeral {
	const short, sound = 12, 15 // a few additions leave 15 digits of a float64 sound
	if decimal := roundTo(value, short); decimal == roundTo(value, sound) && math.Abs(value) < math.Pow10(short) {
		return Exact(decimal)
	}
	if size := math.Abs(value); size >= math.Pow10(digits-1) && size <= 1<<53 {
		return Numeral(strconv.FormatFloat(value, 'f', 0, 64))
	}
	return Numeral(strconv.FormatFloat(value, 'g', digits, 64))
}

func roundTo(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // an overflow gives infinity
	return rounded
}

func exact(value float64, bits int) string {
	if size := math.Abs(value); size >= 1 && size < 1e15 {
		return strconv.FormatFloat(value, 'f', -1, bits)
	}
	return strconv.FormatFloat(value, 'g', -1, bits)
}
