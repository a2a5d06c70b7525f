package regionquery

import (
	"fmt"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/internal/suggest"
)

// chosenCalls is the calls that a query reads of each record of a source. Sources with the same samples share it.
type chosenCalls struct {
	scan.Calls
	// samples has the sample ID of each of those calls, in the order of the file.
	samples *store.Samples
	// order has the indexes of those calls in the order of the query's Samples, or is nil if that is the file's.
	order []int32
}

func (q *query) chooseSamples() error {
	sources, err := q.store.sources(q.Sources)
	if err != nil {
		return err
	}
	listed := make(map[string]*listedSample, len(q.Samples))
	for i, id := range slices.Backward(q.Samples) {
		listed[id] = &listedSample{place: i}
	}
	q.chosen = make(map[int32]*chosenCalls, len(sources))
	lists := map[*store.Samples]*chosenCalls{}
	for _, source := range sources {
		calls := lists[source.Samples]
		if calls == nil {
			calls = q.chooseCalls(source.Samples, listed)
			lists[source.Samples] = calls
		}
		if !calls.Skip {
			q.chosen[source.ID], q.sources = calls, append(q.sources, source)
		}
	}
	for _, id := range q.Samples {
		if !listed[id].found {
			return q.store.unknownSample(id)
		}
	}
	if len(q.sources) == 0 && len(sources) > 0 && q.ExcludeSamples {
		q.warn("every sample is excluded, so no record is left: -G gives the records without samples")
	}
	return nil
}

// unknownSample is the error for a sample that none of a query's sources has.
func (s *Store) unknownSample(id string) error {
	all := store.SampleIDs(s.snapshot.Sources)
	if slices.Contains(all, id) {
		return fmt.Errorf("the sample %q is in another source: drop --source, or see vcf2pq info", id)
	}
	return fmt.Errorf("there is no sample %q: %s", id, suggest.Hint(id, all, "region -l lists them"))
}

// listedSample is where the query first lists a sample, and whether a source has it.
type listedSample struct {
	place int
	found bool
}

// chooseCalls applies the query's samples to a list, and marks as found those that it has.
func (q *query) chooseCalls(all *store.Samples, listed map[string]*listedSample) *chosenCalls {
	calls := &chosenCalls{Calls: scan.Calls{Stored: all.Count()}, samples: all}
	if q.Samples == nil {
		return calls
	}
	var ids []string
	for i, id := range all.IDs() {
		sample := listed[id]
		if sample != nil {
			sample.found = true
		}
		if (sample != nil) != q.ExcludeSamples {
			ids, calls.Chosen = append(ids, id), append(calls.Chosen, int32(i))
		}
	}
	if len(ids) == all.Count() {
		calls.Chosen, calls.Skip = nil, len(ids) == 0 && !q.ExcludeSamples
	} else {
		calls.samples, calls.Skip = store.NewSamples(ids), len(ids) == 0
	}
	if byPlace := func(a, b string) int { return listed[a].place - listed[b].place }; !q.ExcludeSamples && !slices.IsSortedFunc(ids, byPlace) {
		for i := range ids {
			calls.order = append(calls.order, int32(i))
		}
		slices.SortFunc(calls.order, func(a, b int32) int { return byPlace(ids[a], ids[b]) })
	}
	return calls
}

// callsOf is the plan's Sources.
func (q *query) callsOf(id int32) (scan.Calls, bool) {
	if calls := q.chosen[id]; calls != nil {
		return calls.Calls, true
	}
	if source := q.store.snapshot.Source(id); source != nil {
		return scan.Calls{Stored: source.Samples.Count(), Skip: true}, true
	}
	return scan.Calls{}, false
}

// sampleIDs returns each chosen sample once: in the order of the query's Samples if it lists them, else as first seen.
func (q *query) sampleIDs() []string {
	if q.Samples != nil && !q.ExcludeSamples {
		return store.SampleIDs([]store.Source{{Samples: store.NewSamples(q.Samples)}})
	}
	sources := make([]store.Source, len(q.sources))
	for i, source := range q.sources {
		sources[i].Samples = q.chosen[source.ID].samples
	}
	return store.SampleIDs(sources)
}
