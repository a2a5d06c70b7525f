package main

import (
	"fmt"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() { register(tenfoldRows) }

// growth is two workloads, of which the second is ten times the first in one way.
type growth struct {
	name  string
	sizes [2]synth.Workload
	// widths has the bases of a lookup in each, chosen so that the answers are of one size.
	widths [2]int
}

// resized returns a workload with other numbers of records, samples and files.
func resized(w synth.Workload, records, samples, files int) synth.Workload {
	w.Name = fmt.Sprintf("%s-%dx%dx%d", w.Name, records, samples, files)
	w.Records, w.Samples, w.Files = records, samples, files
	return w
}

func tenfoldRows(*rig) (rows []row, err error) {
	const peer = "ourselves at 1x"
	flat := atMost(1.25) // a collected heap peaks this differently from run to run
	wgs, phased, many := synth.WGS, synth.Phased, synth.Many
	for _, g := range []growth{
		{"the records of wgs", [2]synth.Workload{wgs, resized(wgs, 10*wgs.Records, 1, 1)}, [2]int{10_000, 1000}},
		{"the records of phased", [2]synth.Workload{resized(phased, 30_000, 2504, 1), resized(phased, 300_000, 2504, 1)}, [2]int{100, 100}},
		{"2,504 samples", [2]synth.Workload{resized(phased, 10_000, 2504, 1), resized(phased, 10_000, 25_040, 1)}, [2]int{100, 100}},
		{"25,000 samples", [2]synth.Workload{resized(phased, 1000, 25_000, 1), resized(phased, 1000, 250_000, 1)}, [2]int{100, 100}},
		{"20 sources", [2]synth.Workload{resized(many, many.Records, 1, 20), many}, [2]int{1000, 1000}},
	} {
		rows = append(rows,
			row{name: "10x " + g.name + ": ingest", peer: peer, target: atMost(10), slow: true, measure: g.ingest},
			row{name: "10x " + g.name + ": memory", peer: peer, target: flat, slow: true, measure: g.memory},
			row{name: "10x " + g.name + ": lookup of one sample", peer: peer, target: atMost(1.5), slow: true, measure: g.lookup},
		)
	}
	return rows, nil
}

// ingest times one run of each size.
func (g growth) ingest(r *rig) (result, error) {
	var costs [2]cost
	for i, w := range g.sizes {
		vcfs, err := r.vcfs(w)
		if err != nil {
			return result{}, err
		}
		conversion := sideOf(r.ingest(r.scratch("store"), vcfs...))
		if _, costs[i].peak, err = r.inspect(conversion); err != nil {
			return result{}, err
		}
		r.ingestPeaks[vcfs[0]] = costs[i].peak
		if costs[i].wall, err = r.timeSide(conversion); err != nil {
			return result{}, err
		}
	}
	return result{ours: costs[1], peer: costs[0]}, r.clearScratch()
}

func (g growth) memory(r *rig) (res result, err error) {
	if res.peer.bytes, err = r.ingestPeak(g.sizes[0]); err == nil {
		res.ours.bytes, err = r.ingestPeak(g.sizes[1])
	}
	return res, err
}

func (g growth) lookup(r *rig) (result, error) {
	var sides [2]side
	for i, w := range g.sizes {
		d, err := r.dataset(w)
		if err != nil {
			return result{}, err
		}
		regions, err := r.regions(d.vcfs[0], lookupsPerRun, g.widths[i])
		if err != nil {
			return result{}, err
		}
		for _, region := range regions {
			sides[i].commands = append(sides[i].commands, r.region(d.store, region, "-H", "-s", synth.SampleName(0)))
		}
	}
	return r.race(race{ours: sides[1], peer: sides[0], jobs: lookupsPerRun, differentData: true})
}
