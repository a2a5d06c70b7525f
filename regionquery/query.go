package regionquery

import (
	"context"
	"fmt"

	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/store"
)

// Query says which records, calls and columns are wanted. The zero value is every call of the store,
// with the default columns.
type Query struct {
	Where
	Filter
	PerAllele

	// Sources limits the query to the sources with these IDs. With one, contigs are spelled and ordered as in its file.
	Sources []int32
	// Samples limits the query to these sample IDs, or with ExcludeSamples to all others. Nil means all.
	// A record's calls come in the order of the list.
	// A source that has none of the listed samples gives no records, nor does one whose samples are all excluded.
	Samples        []string
	ExcludeSamples bool
	// DropGenotypes gives one row per record instead of one per call, and VCF without samples.
	DropGenotypes bool
	// Columns names the columns of row output. Nil means the default.
	Columns []string

	// Threads is the number of cores to use. The default is all.
	Threads int
	// Warn, if set, is told what the user should know but is no error.
	Warn func(message string)
}

// QueryError is a query that makes no sense, whatever the store holds.
type QueryError struct{ error }

func invalid(format string, args ...any) error { return QueryError{fmt.Errorf(format, args...)} }

// query is a Query made ready for one store.
type query struct {
	Query
	store *Store
	// sources has the sources that give records, by ID.
	sources []store.Source
	// chosen has what is read of each of those.
	chosen map[int32]*chosenCalls
	// plan gains columns from whatever needs them, and is then run once.
	plan scan.Plan
	// newPicker is nil if every record and call that the plan reads is wanted.
	newPicker func() picker
	stats     scan.Stats
}

func (s *Store) compile(ctx context.Context, request Query) (q *query, err error) {
	q = &query{Query: request, store: s}
	if q.Threads < 0 {
		return nil, invalid("the number of threads cannot be negative")
	}
	q.plan = scan.Plan{Bucket: s.snapshot.Bucket, Schema: s.snapshot.Schema, Threads: q.Threads, Sources: q.callsOf}
	if err := q.chooseSamples(); err != nil {
		return nil, err
	}
	if err := q.chooseTargets(ctx); err != nil {
		return nil, err
	}
	return q, q.compileFilter(ctx)
}

func (q *query) warn(format string, args ...any) {
	if q.Warn != nil {
		q.Warn(fmt.Sprintf(format, args...))
	}
}

// run scans the plan.
func (q *query) run(ctx context.Context, newSink func() scan.Sink) (err error) {
	q.stats, err = scan.Run(ctx, &q.plan, newSink)
	return err
}

// spelling returns the name under which a stored contig is shown.
func (q *query) spelling(stored []byte) []byte {
	if len(q.sources) == 1 && len(q.Sources) == 1 {
		if own, differs := q.sources[0].Spellings[string(stored)]; differs {
			return []byte(own)
		}
	}
	return stored
}
