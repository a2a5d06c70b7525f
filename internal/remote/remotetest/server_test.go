package remotetest

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func TestStatsCountRequestsInSequence(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "part"), []byte("0123"), 0o600); err != nil {
		t.Fatal(err)
	}
	server := Serve(t, dir)
	for range 3 {
		resp, err := http.Get(server.URL + "/part")
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, resp.Body)
		_ = resp.Body.Close()
	}
	if got, want := server.Stats(), (Stats{Requests: 3, Connections: 1, Bytes: 12, RoundTrips: 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
