package remotetest

import (
	"os/exec"
	"syscall"
)

// dieWithParent ends the command even if the test binary crashes or times out.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
