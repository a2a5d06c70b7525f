package regionquery

import "context"

// PerAllele is the part of a [Query] that asks about single alleles across all samples.
type PerAllele struct{}

// result returns the rows that the query asks for.
func (q *query) result(ctx context.Context) (result, error) { return q.plainResult(ctx) }
