package judge

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"testing"
)

// ReadText returns a VCF file, plain or compressed with gzip or BGZF, as text.
// A BCF file is converted by bcftools; compare that text with EqualVCFFloat32.
func ReadText(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		inflated, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = io.ReadAll(inflated)
		}
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
	}
	if !bytes.HasPrefix(data, []byte("BCF\x02")) {
		return data
	}
	var messages bytes.Buffer
	view := exec.Command(Tool(t, "bcftools"), "view", "--no-version", path)
	view.Stderr = &messages
	if data, err = view.Output(); err != nil {
		t.Fatalf("bcftools view %s: %v\n%s", path, err, &messages)
	}
	return data
}
