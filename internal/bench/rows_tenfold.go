package main

import "github.com/vcf2pq/vcf2pq/internal/synth"

func init() { register(tenfoldRows) }

func tenfoldRows(*rig) ([]row, error) {
	const peer = "ourselves at 1x"
	flat := atMost(1.25) // a collected heap peaks this differently from run to run
	return []row{
		// Ten times the records make wgs denser, so a tenth of the bases gives the same answer size.
		{name: "10x lookup in wgs", peer: peer, target: atMost(1.5), slow: true, measure: tenfoldLookup(synth.WGS, 10_000, 1000)},
		{name: "10x lookup in phased", peer: peer, target: atMost(1.5), slow: true, measure: tenfoldLookup(synth.Phased, 100, 100)},
		{name: "10x memory to ingest wgs", peer: peer, target: flat, slow: true, measure: tenfoldMemory(synth.WGS)},
		{name: "10x memory to ingest phased", peer: peer, target: flat, slow: true, measure: tenfoldMemory(synth.Phased)},
	}, nil
}

func tenfoldLookup(w synth.Workload, smallWidth, largeWidth int) func(*rig) (result, error) {
	// checked returns our lookups in a store, once tabix has agreed with them.
	checked := func(r *rig, width int) (side, error) {
		d, err := r.dataset(w)
		if err != nil {
			return side{}, err
		}
		c, err := shortLookups(width)(r, d)
		if err == nil {
			_, err = r.race(c)
		}
		return c.ours, err
	}
	return func(r *rig) (result, error) {
		small, err := checked(r, smallWidth)
		if err != nil {
			return result{}, err
		}
		large, err := checked(r.scaled(10), largeWidth)
		if err != nil {
			return result{}, err
		}
		return r.race(race{ours: large, peer: small, jobs: lookupsPerRun, differentData: true})
	}
}

func tenfoldMemory(w synth.Workload) func(*rig) (result, error) {
	return func(r *rig) (res result, err error) {
		if res.peer.bytes, err = r.ingestPeak(w); err != nil {
			return result{}, err
		}
		res.ours.bytes, err = r.scaled(10).ingestPeak(w)
		return res, err
	}
}
