package main

import (
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() { register(mergeRows) }

func mergeRows(*rig) ([]row, error) {
	return []row{
		{name: "merge 100 kb of many, as VCF", peer: "`bcftools merge -m none`", target: faster(2), measure: on(synth.Many, mergeRace(100_000))},
		{name: "merge 50 Mb of many, as VCF", peer: "`bcftools merge -m none`", target: faster(2), measure: on(synth.Many, mergeRace(50_000_000))},
		{name: "subset 100 samples of joint over 1 kb, as VCF", peer: "`bcftools view -s` on BCF", target: faster(2), measure: on(synth.Joint, subsetRace(1000))},
		{name: "subset 100 samples of joint over 1 Mb, as VCF", peer: "`bcftools view -s` on BCF", target: faster(2), measure: on(synth.Joint, subsetRace(1_000_000))},
	}, nil
}

func mergeRace(width int) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		regions, err := r.regions(d.vcfs[0], 1, width)
		if err != nil {
			return race{}, err
		}
		ours, theirs := r.scratch("ours.vcf"), r.scratch("theirs.vcf")
		c := race{
			ours: sideOf(r.region(d.store, regions[0], "-o", ours)),
			peer: sideOf(cmd("bcftools", append([]string{"merge", "-m", "none", "-r", regions[0], "-o", theirs}, d.vcfs...)...)),
		}
		c.ours.listings, c.peer.listings = []command{cmd("grep", "-v", "^#", ours)}, []command{cmd("grep", "-v", "^#", theirs)}
		return c, nil
	}
}

// subsetRace takes every fifth sample, last first, so that columns move and AC and AN are counted anew.
func subsetRace(width int) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		regions, err := r.regions(d.vcfs[0], 1, width)
		if err != nil {
			return race{}, err
		}
		var names []string
		for i := synth.Joint.Samples - 1; i >= 0; i -= 5 {
			names = append(names, synth.SampleName(i))
		}
		samples := strings.Join(names, ",")
		bcf, err := r.bcf(synth.Joint)
		return race{
			ours: sideOf(r.region(d.store, regions[0], "-O", "v", "-H", "-s", samples)),
			peer: sideOf(cmd("bcftools", "view", "-H", "-r", regions[0], "-s", samples, bcf)),
		}, err
	}
}
