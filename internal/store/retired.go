package store

import (
	"encoding/json"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/wire"
)

// FormerStates yields the earlier states whose files still wait out the grace period, in halves: each has
// a catalog or details, not both. It passes over a file that it cannot read.
func (t *Transaction) FormerStates() iter.Seq[*State] {
	return func(yield func(*State) bool) {
		entries, _ := os.ReadDir(t.store.work("retired"))
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), "meta~") {
				continue
			}
			data, _ := os.ReadFile(t.store.work("retired", entry.Name()))
			var former State
			if strings.HasPrefix(entry.Name(), "meta~catalog-") {
				former.decode(wire.NewReader(data))
			} else if json.Unmarshal(data, &former.Details) != nil || slices.Contains(former.Origins, nil) {
				continue
			}
			if !yield(&former) {
				return
			}
		}
	}
}

// AllSamples returns the sample IDs of the sources of every kind. Some may repeat.
func (s *State) AllSamples() []string {
	ids := SampleIDs(s.Sources)
	for _, o := range s.Origins {
		ids = append(ids, o.Samples...)
	}
	return ids
}
