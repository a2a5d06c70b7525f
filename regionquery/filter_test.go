package regionquery

import (
	"bytes"
	"errors"
	"path/filepath"
	"testing"

	"github.com/vcf2pq/vcf2pq/ingest"
	"github.com/vcf2pq/vcf2pq/internal/table"
)

func TestPickerAloneDoesTheWholeFilter(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	if _, err := ingest.Ingest(t.Context(), dir, []ingest.Input{{Path: "../testdata/example.vcf"}}, ingest.Options{}); err != nil {
		t.Fatal(err)
	}
	s, err := Open(t.Context(), dir, OpenOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	rows := func(f Filter, alone bool) string {
		q, err := s.compile(t.Context(), Query{Filter: f})
		if err != nil {
			t.Fatal(err)
		}
		if alone {
			if q.filterInPicker(); q.plan.Sieve != nil || q.plan.MayMatch != nil {
				t.Fatal("the scan still filters")
			}
		}
		r, err := q.plainResult(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		w, err := table.NewTSV(&out, r.columns, false)
		if err == nil {
			err = errors.Join(r.send(t.Context(), w), w.Close())
		}
		if err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	for _, f := range []Filter{
		{Filters: []string{"PASS"}}, {Types: []string{"snps"}, Carriers: true},
		{Include: `FILTER="PASS" & GT="het"`}, {Include: `TYPE="snp"`, Exclude: `GT="ref"`},
	} {
		if alone, shared := rows(f, true), rows(f, false); alone != shared || alone == "" || alone == rows(Filter{}, false) {
			t.Errorf("%+v: the picker alone gives\n%s\nand with the sieve\n%s", f, alone, shared)
		}
	}
}
