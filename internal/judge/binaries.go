package judge

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Binaries returns a folder that holds vcf2pq and region, built from this
// checkout with CGO_ENABLED=0, once in each test process. Tests must not write to it.
func Binaries(t testing.TB) string {
	t.Helper()
	dir, err := buildOnce()
	if err != nil {
		t.Fatalf("building the commands: %v", err)
	}
	return dir
}

// startDir is taken before any test can change the working directory.
var startDir, _ = os.Getwd()

var buildOnce = sync.OnceValues(func() (string, error) {
	locate := exec.Command("go", "env", "GOMOD")
	locate.Dir = startDir
	goMod, err := locate.Output()
	if err != nil {
		return "", fmt.Errorf("go env GOMOD: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(goMod)))
	if err := dependOnSources(root); err != nil {
		return "", err
	}

	// There is no hook to delete a folder when a test process ends, so each
	// checkout keeps one. Packages tested in parallel take turns, and all but
	// the first find it up to date.
	checkout := sha256.Sum256(fmt.Append(nil, os.Getuid(), root))
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("vcf2pq-test-bin-%x", checkout[:6]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", fmt.Errorf("locking %s: %w", dir, err)
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-o", dir+"/", "./cmd/vcf2pq", "./cmd/region")
	build.Dir = root
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return dir, nil
})

// dependOnSources lists every folder of the module. "go test" notes what a test
// lists, and would otherwise reuse a cached result after the commands changed.
func dependOnSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != root && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return err
	})
}
