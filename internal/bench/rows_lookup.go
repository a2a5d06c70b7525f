package main

import "github.com/vcf2pq/vcf2pq/internal/synth"

func init() { register(lookupRows) }

// lookupsPerRun regions are averaged, since a lookup's cost depends on where it falls in a page.
const lookupsPerRun = 8

func lookupRows(*rig) ([]row, error) {
	return []row{
		{name: "lookup 10 kb in wgs, as VCF", peer: "`tabix`", target: faster(5), measure: on(synth.WGS, shortLookups(10_000))},
		{name: "lookup 100 bp in phased, as VCF", peer: "`tabix`", target: faster(1.5), measure: on(synth.Phased, shortLookups(100))},
		{name: "lookup 10 kb in gvcf, as VCF", peer: "`tabix`", target: faster(1), measure: on(synth.GVCF, shortLookups(10_000))},
		{name: "lookup 1 kb in joint, as VCF", peer: "`tabix`", target: faster(1), measure: on(synth.Joint, shortLookups(1000))},
		{name: "lookup 100 bp in sites, as VCF", peer: "`tabix`", target: faster(1), measure: on(synth.Sites, shortLookups(100))},
		{name: "lookup 1 kb in many, compacted", peer: "one `tabix` per file", target: faster(50), measure: on(synth.Many, shortLookups(1000))},
		{name: "lookup 10,000 BED intervals in wgs", peer: "`tabix -R`", target: faster(2), measure: on(synth.WGS, bedLookup)},
		{name: "lookup chr1 of wgs, as VCF", peer: "`tabix`", target: faster(2), measure: on(synth.WGS, chromosomeLookup)},
		{name: "lookup all of phased, as VCF", peer: "`tabix`", target: faster(1), measure: on(synth.Phased, chromosomeLookup)},
		{name: "lookup all of joint, as VCF", peer: "`tabix`", target: faster(1), measure: on(synth.Joint, chromosomeLookup)},
		{name: "lookup all of sites, as VCF", peer: "`tabix`", target: faster(1), measure: on(synth.Sites, chromosomeLookup)},
		{name: "lookup pos and info_AF of chr1 in wgs", peer: "`bcftools query` on BCF", target: faster(10), measure: on(synth.WGS, columnLookup)},
		{name: "lookup one sample over 1 Mb of phased", peer: "`bcftools query -s` on BCF", target: faster(10), measure: on(synth.Phased, sampleLookup)},
	}, nil
}

// on measures a race over a workload's dataset.
func on(w synth.Workload, plan func(*rig, dataset) (race, error)) func(*rig) (result, error) {
	return func(r *rig) (result, error) {
		d, err := r.dataset(w)
		if err != nil {
			return result{}, err
		}
		c, err := plan(r, d)
		if err != nil {
			return result{}, err
		}
		return r.race(c)
	}
}

func shortLookups(width int) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		regions, err := r.regions(d.vcfs[0], lookupsPerRun, width)
		c := race{jobs: len(regions)}
		for _, region := range regions {
			lookup := r.region(d.store, region, "-O", "v", "-H")
			if len(d.vcfs) > 1 {
				// TSV has a line for each call, as the peer's output does across its files.
				lookup = r.region(d.store, region, "-H")
			}
			c.ours.commands = append(c.ours.commands, lookup)
			for _, vcf := range d.vcfs {
				c.peer.commands = append(c.peer.commands, cmd("tabix", vcf, region))
			}
		}
		return c, err
	}
}

func bedLookup(r *rig, d dataset) (race, error) {
	bed, err := r.bed(10_000, 1000)
	return race{
		ours: sideOf(r.region(d.store, "-R", bed, "-O", "v", "-H")),
		peer: sideOf(cmd("tabix", "-R", bed, d.vcfs[0])),
	}, err
}

func chromosomeLookup(r *rig, d dataset) (race, error) {
	return race{
		ours: sideOf(r.region(d.store, "chr1", "-O", "v", "-H")),
		peer: sideOf(cmd("tabix", d.vcfs[0], "chr1")),
	}, nil
}

func columnLookup(r *rig, d dataset) (race, error) {
	bcf, err := r.bcf(synth.WGS)
	return race{
		ours: sideOf(r.region(d.store, "chr1", "-G", "-H", "-c", "pos,info_AF")),
		peer: sideOf(cmd("bcftools", "query", "-r", "chr1", "-f", `%POS\t%INFO/AF\n`, bcf)),
	}, err
}

func sampleLookup(r *rig, d dataset) (race, error) {
	regions, err := r.regions(d.vcfs[0], 1, 1_000_000)
	if err != nil {
		return race{}, err
	}
	bcf, err := r.bcf(synth.Phased)
	sample := synth.SampleName(synth.Phased.Samples / 2)
	return race{
		ours: sideOf(r.region(d.store, regions[0], "-H", "-s", sample, "-c", "pos,genotype")),
		peer: sideOf(cmd("bcftools", "query", "-r", regions[0], "-s", sample, "-f", `%POS[\t%GT]\n`, bcf)),
	}, err
}
