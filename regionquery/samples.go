package regionquery

import (
	"fmt"

	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/internal/suggest"
)

// chosenCalls is the calls that a query reads of each record of a source. Sources with the same samples share it.
type chosenCalls struct {
	scan.Calls
	// samples has the sample ID of each of those calls, in the order of the file.
	samples *store.Samples
}

func (q *query) chooseSamples() error {
	sources, err := q.store.sources(q.Sources)
	if err != nil {
		return err
	}
	found := make(map[string]bool, len(q.Samples))
	for _, id := range q.Samples {
		found[id] = false
	}
	q.chosen = make(map[int32]*chosenCalls, len(sources))
	lists := map[*store.Samples]*chosenCalls{}
	for _, source := range sources {
		calls := lists[source.Samples]
		if calls == nil {
			calls = q.chooseCalls(source.Samples, found)
			lists[source.Samples] = calls
		}
		if !calls.Skip {
			q.chosen[source.ID], q.sources = calls, append(q.sources, source)
		}
	}
	for _, id := range q.Samples {
		if !found[id] {
			return fmt.Errorf("there is no sample %q: %s", id, suggest.Hint(id, store.SampleIDs(sources), "region -l lists them"))
		}
	}
	return nil
}

// chooseCalls applies the query's samples to a list, and marks in found those that it has.
func (q *query) chooseCalls(all *store.Samples, found map[string]bool) *chosenCalls {
	calls := &chosenCalls{scan.Calls{Stored: all.Count()}, all}
	if q.Samples == nil {
		return calls
	}
	var ids []string
	for i, id := range all.IDs() {
		_, listed := found[id]
		if listed {
			found[id] = true
		}
		if listed != q.ExcludeSamples {
			ids, calls.Chosen = append(ids, id), append(calls.Chosen, int32(i))
		}
	}
	if len(ids) == all.Count() {
		calls.Chosen, calls.Skip = nil, len(ids) == 0 && !q.ExcludeSamples
	} else {
		calls.samples, calls.Skip = store.NewSamples(ids), len(ids) == 0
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
