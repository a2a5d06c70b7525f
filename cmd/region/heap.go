package main

import (
	"runtime"
	"runtime/debug"
)

// A garbage collection costs a lookup a third of its time, so the first is put off until the heap is 32 MB.
// A query that gets that far goes on with an ordinary setting.
func init() {
	debug.SetGCPercent(800)
	runtime.AddCleanup(new([4]*int), func(percent int) { debug.SetGCPercent(percent) }, 200)
}
