package store

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/wire"
)

// FormerSamples returns the sample IDs of the earlier states whose files still wait out the grace period.
// It passes over a file that it cannot read.
func (t *Transaction) FormerSamples() map[string]bool {
	ids := map[string]bool{}
	entries, _ := os.ReadDir(t.store.work("retired"))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "meta~") {
			continue
		}
		data, _ := os.ReadFile(t.store.work("retired", entry.Name()))
		var former State
		if strings.HasPrefix(entry.Name(), "meta~catalog-") {
			former.decode(wire.NewReader(data))
		} else if json.Unmarshal(data, &former.Details) != nil {
			continue
		}
		for _, id := range former.AllSamples() {
			ids[id] = true
		}
	}
	return ids
}

// AllSamples returns the sample IDs of the sources of every kind. Some may repeat.
func (s *State) AllSamples() []string {
	ids := SampleIDs(s.Sources)
	for _, o := range s.Origins {
		if o != nil {
			ids = append(ids, o.Samples...)
		}
	}
	return ids
}
