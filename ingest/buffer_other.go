//go:build !linux

package ingest

func newBuffer(size int) []byte { return make([]byte, 0, size) }
