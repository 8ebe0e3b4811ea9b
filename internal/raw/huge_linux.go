package raw

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func adviseHugePages(data []byte) {
	const hugePage = 2 << 20
	if len(data) < 2*hugePage {
		return
	}
	data = data[-uintptr(unsafe.Pointer(&data[0]))%hugePage:]
	_ = unix.Madvise(data[:len(data)/hugePage*hugePage], unix.MADV_HUGEPAGE) // Small pages are only slower.
}
