package regionquery

import (
	"context"
	"errors"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/scan"
)

// This file has the side scans that a query makes before its own.

// errEnough ends a scan early.
var errEnough = errors.New("enough was read")

// eachBatch gives a plan's batches to a function, one at a time and in order.
func eachBatch(ctx context.Context, plan *scan.Plan, take func(*batch.Batch) error) error {
	_, err := scan.Run(ctx, plan, func() scan.Sink { return serialSink(take) })
	return err
}

type serialSink func(*batch.Batch) error

func (serialSink) Prepare(*batch.Batch) error  { return nil }
func (s serialSink) Emit(b *batch.Batch) error { return s(b) }

// anyBatch reads a plan's batches until a function reports true, and reports whether it did.
func anyBatch(ctx context.Context, plan *scan.Plan, has func(*batch.Batch) bool) (bool, error) {
	err := eachBatch(ctx, plan, func(b *batch.Batch) error {
		if has(b) {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return true, nil
	}
	return false, err
}
