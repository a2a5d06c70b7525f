package regionquery

import (
	"context"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/filter"
)

// alleleFilter is the part of a query's filter that judges alleles rather than records or calls.
type alleleFilter struct {
	// carriers keeps only the alleles, and rows, with a copy of the allele.
	carriers bool
	// types, unless it is 0, has the types that are kept, and excluded those that are not.
	types, excluded filter.Types
}

func (f *alleleFilter) keeps(a *allele.Allele) bool {
	if f.types|f.excluded == 0 {
		return true
	}
	own := filter.TypeOf(a.Ref, a.Alt)
	return (f.types == 0 || own&f.types != 0) && own&f.excluded == 0
}

// divideFilter takes out of the query's filter all that only chooses alleles, and so must not void any call.
// What of that can be told from a record becomes the sieve that precedes the filter's own.
func (q *query) divideFilter(ctx context.Context) (f alleleFilter, err error) {
	if !q.Carriers && q.IDs == nil && len(q.Types)+len(q.ExcludeTypes) == 0 {
		return f, nil
	}
	f.carriers = q.Carriers
	if f.types, err = filter.ParseTypes(q.Types); err != nil {
		return f, err
	}
	if f.excluded, err = filter.ParseTypes(q.ExcludeTypes); err != nil {
		return f, err
	}
	rest, warn := q.Filter, q.Warn
	q.Warn, q.plan.Sieve, q.plan.MayMatch = nil, rest.compiled.sieve, rest.compiled.mayMatch
	q.Filter = Filter{IDs: rest.IDs, Types: rest.Types}
	if err = q.compileFilter(ctx); err == nil {
		rest.IDs, rest.Types, rest.ExcludeTypes, rest.Carriers = nil, nil, nil, false
		q.Filter = rest
		err = q.compileFilter(ctx)
	}
	q.Warn = warn
	return f, err
}
