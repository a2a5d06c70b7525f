package ingest

import (
	"context"
	"maps"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/part"
)

// sortAll finishes the external sort: it leaves each source with one run for each partition, in the job's schema.
// For a file whose chromosomes are each sorted there is nothing to do.
func (j *job) sortAll(ctx context.Context, sources []*source) error {
	j.dropBuffers()
	type task struct {
		source *source
		chains [][]part.Run
		run    *part.Run
	}
	var tasks []task
	for _, s := range sources {
		if s.duplicateOf != 0 {
			continue
		}
		j.schema = j.schema.Union(s.schema)
		s.runs = make([]part.Run, len(s.chains))
		for i, partition := range slices.Sorted(maps.Keys(s.chains)) {
			tasks = append(tasks, task{s, s.chains[partition], &s.runs[i]})
		}
		s.chains = nil
	}
	return j.inParallel(ctx, len(tasks), func(ctx context.Context, i int) (err error) {
		t := tasks[i]
		*t.run, err = j.sort(ctx, t.source, t.chains)
		return t.source.explain(err)
	})
}

func (j *job) sort(ctx context.Context, s *source, chains [][]part.Run) (sorted part.Run, err error) {
	runs := make([][]part.Part, len(chains))
	for i, chain := range chains {
		if sorted = chain[0]; len(chain) > 1 || !sorted.Schema.Equal(j.schema) {
			if sorted, err = j.out.Conform(ctx, chain, j.schema, ""); err != nil {
				return sorted, err
			}
		}
		runs[i] = sorted.Parts
	}
	if len(runs) > 1 {
		m := merge{schema: j.schema, rerank: true, samples: func(int32) *sampleChange { return &sampleChange{before: s.Samples, after: s.Samples} }}
		sorted.Parts, err = j.merge(ctx, m, runs)
	}
	return sorted, err
}
