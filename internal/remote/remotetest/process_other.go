//go:build !linux

package remotetest

import "os/exec"

// dieWithParent needs Linux. Elsewhere a test binary that crashes leaves the command running.
func dieWithParent(*exec.Cmd) {}
