package regionquery

import (
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
)

// frame says which record and call of a batch each row of a table comes from. Columns make their views from it.
type frame struct {
	batch *batch.Batch
	rows  int
	// records and calls have each row's record and call, or -1 for none. Nil means that row n is number n.
	records, calls []int32
	// names has sample IDs, and samples each row's index in it, or -1. They are set if a column asks for them.
	names   *columnar.Vector
	samples []int32

	codes      []int32
	codesKnown bool
}

// genotypeCodes returns each row's index in the batch's genotypes, or -1.
func (f *frame) genotypeCodes() []int32 {
	if f.calls == nil {
		return f.batch.Codes
	}
	if !f.codesKnown {
		f.codes, f.codesKnown = f.codes[:0], true
		for _, call := range f.calls {
			if call >= 0 {
				call = f.batch.Codes[call]
			}
			f.codes = append(f.codes, call)
		}
	}
	return f.codes
}
