// Package raw views slices of numbers as the little-endian bytes that files and messages carry, and allocates the
// large arrays that kernels read. It builds for little-endian machines only.
package raw

import "unsafe"

// Number is a type that can be viewed as bytes.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Size is the number of bytes in a T.
func Size[T Number]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

// Bytes shares the memory of values.
func Bytes[T Number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*Size[T]())
}

// As shares the memory of data, less any bytes after the last whole T.
func As[T Number](data []byte) []T {
	if len(data) < Size[T]() {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/Size[T]())
}

// Make returns n zeros that start on a cache line, in huge pages if they fill some and the system has them.
func Make[T Number](n int) []T {
	const line = 64
	block := make([]T, n+line/Size[T]())
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(block)))%line) / Size[T]()
	values := block[skip : skip+n : skip+n]
	adviseHugePages(Bytes(values))
	return values
}

// Narrow returns the values rounded to float32.
func Narrow(values []float64) []float32 {
	narrow := make([]float32, len(values))
	for i, value := range values {
		narrow[i] = float32(value)
	}
	return narrow
}
