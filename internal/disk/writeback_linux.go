package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback is only a hint: the sync that follows reports any failure.
func startWriteback(f *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}
