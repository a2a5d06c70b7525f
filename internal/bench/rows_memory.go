package main

import "github.com/vcf2pq/vcf2pq/internal/synth"

func init() { register(memoryRows) }

func memoryRows(*rig) (rows []row, err error) {
	for _, w := range synth.Workloads() {
		rows = append(rows, row{name: "memory to ingest " + w.Name, target: under(512e6), measure: func(r *rig) (result, error) {
			peak, err := r.ingestPeak(w)
			return result{ours: cost{bytes: peak}}, err
		}})
	}
	return rows, nil
}

// ingestPeak returns the peak memory of ingesting a workload, which an earlier row may have seen.
func (r *rig) ingestPeak(w synth.Workload) (int64, error) {
	vcfs, err := r.vcfs(w)
	if err != nil {
		return 0, err
	}
	if peak, ok := r.ingestPeaks[vcfs[0]]; ok {
		return peak, nil
	}
	_, peak, err := r.inspect(sideOf(r.ingest(r.scratch("store"), vcfs...)))
	if err != nil {
		return 0, err
	}
	r.ingestPeaks[vcfs[0]] = peak
	return peak, r.clearScratch()
}
