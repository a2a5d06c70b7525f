package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

// A dataset is a workload in both forms. Rows must not change it.
type dataset struct {
	store string
	vcfs  []string
}

// dataset returns a workload's files and their store, compacted if there are
// several. The store is made again whenever the vcf2pq binary has changed.
func (r *rig) dataset(w synth.Workload) (dataset, error) {
	vcfs, err := r.vcfs(w)
	if err != nil {
		return dataset{}, err
	}
	d := dataset{store: r.path("stores", w.Name), vcfs: vcfs}
	stamp := d.store + ".built-by"
	if builtBy, err := os.ReadFile(stamp); err == nil && string(builtBy) == r.buildID {
		if _, err := os.Stat(d.store); err == nil {
			return d, nil
		}
	}
	progress("building", d.store)
	if err := errors.Join(os.RemoveAll(stamp), os.RemoveAll(d.store), os.MkdirAll(filepath.Dir(d.store), 0o777)); err != nil {
		return dataset{}, err
	}
	peak, err := r.peakMemory(r.ingest(d.store, vcfs...), nil)
	if err != nil {
		return dataset{}, err
	}
	r.ingestPeaks[vcfs[0]] = peak
	if len(vcfs) > 1 {
		if err := r.run(r.vcf2pq("compact", d.store), nil); err != nil {
			return dataset{}, err
		}
	}
	return d, os.WriteFile(stamp, []byte(r.buildID), 0o666)
}

func (r *rig) ingest(store string, files ...string) command {
	return r.vcf2pq(append([]string{"ingest", "-o", store}, files...)...)
}
