package regionquery

import "github.com/vcf2pq/vcf2pq/internal/batch"

// picked says which records and calls of a batch pass the filter. A nil list means that all do.
//
// VCF output takes the records that pass, with all of their calls. Row output takes the calls that pass
// of those records.
type picked struct {
	records, calls []bool
}

func (p picked) record(i int) bool { return p.records == nil || p.records[i] }
func (p picked) call(i int) bool   { return p.calls == nil || p.calls[i] }

// picker applies the filter to a batch. Its result is valid until its next call. Each goroutine needs its own.
type picker func(b *batch.Batch) (picked, error)

func (q *query) picker() picker {
	if q.newPicker == nil {
		return func(*batch.Batch) (picked, error) { return picked{}, nil }
	}
	return q.newPicker()
}
