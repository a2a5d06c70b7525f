package e2e

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/vcf2pq/vcf2pq/ingest"
	"github.com/vcf2pq/vcf2pq/regionquery"
)

// ingestFiles makes a store of the files and returns its folder.
func ingestFiles(t testing.TB, options ingest.Options, paths ...string) string {
	t.Helper()
	var inputs []ingest.Input
	for _, path := range paths {
		inputs = append(inputs, ingest.Input{Path: path})
	}
	dir := filepath.Join(t.TempDir(), "store")
	if _, err := ingest.Ingest(t.Context(), dir, inputs, options); err != nil {
		t.Fatal(err)
	}
	return dir
}

// openStore opens a store for the length of the test.
func openStore(t testing.TB, dir string) *regionquery.Store {
	t.Helper()
	store, err := regionquery.Open(t.Context(), dir, regionquery.OpenOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

// answer returns what a query writes.
func answer(t testing.TB, store *regionquery.Store, query regionquery.Query, output regionquery.Output) []byte {
	t.Helper()
	var out bytes.Buffer
	if _, err := store.Write(t.Context(), &out, query, output); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// export returns a source as VCF.
func export(t testing.TB, dir string, source int32) []byte {
	t.Helper()
	return answer(t, openStore(t, dir), regionquery.Query{Sources: []int32{source}}, regionquery.Output{Format: regionquery.VCF})
}
