package main

import (
	"fmt"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() { register(outputRows) }

func outputRows(*rig) ([]row, error) {
	const view, query = "`bcftools view` on BCF", "`bcftools query` on BCF"
	rows := []row{
		{name: "samples: 3 over 10 kb of phased, as VCF", peer: view, target: faster(2), measure: on(synth.Phased, sampleRace(synth.Phased, "", 3, "-r", "chr1:1000001-1010000"))},
		{name: "samples: 100 of phased, as VCF", peer: view, target: faster(2), measure: on(synth.Phased, sampleRace(synth.Phased, "", 100))},
		{name: "samples: 10 of joint, as VCF", peer: view, target: faster(2), measure: on(synth.Joint, sampleRace(synth.Joint, "", 10))},
		{name: "samples: all but 10 of joint, as VCF", peer: view, target: faster(2), measure: on(synth.Joint, sampleRace(synth.Joint, "^", 10))},
		{name: "output VEP subfields of 10 kb of sites", peer: "`bcftools +split-vep` on BCF", target: faster(2), measure: on(synth.Sites, subfieldRace("chr1:1000001-1010000"))},
		{name: "output VEP subfields of sites", peer: "`bcftools +split-vep` on BCF", target: faster(2), measure: on(synth.Sites, subfieldRace("chr1"))},
	}
	for _, extent := range []struct{ name, region string }{{"100 kb", "chr1:10000001-10100000"}, {"chr1", "chr1"}} {
		name := func(format string) string { return fmt.Sprintf("output %s of wgs as %s", extent.name, format) }
		for _, format := range []struct{ name, flag string }{{"TSV", "t"}, {"CSV", "c"}, {"JSON Lines", "j"}, {"Parquet", "p"}, {"Arrow", "a"}} {
			rows = append(rows, row{name: name(format.name), peer: query + ", as TSV", target: faster(2), measure: on(synth.WGS, tableRace(extent.region, format.flag))})
		}
		rows = append(rows, row{name: name("BGZF VCF"), peer: view, target: faster(2), measure: on(synth.WGS, bgzfRace(extent.region))})
	}
	return rows, nil
}

// sampleRace keeps n samples that are spread over the cohort, or with the prefix ^ all others.
func sampleRace(w synth.Workload, prefix string, n int, args ...string) func(*rig, dataset) (race, error) {
	var names []string
	for i := range n {
		names = append(names, synth.SampleName(i*w.Samples/n))
	}
	return viewRace(w, append(args, "-s", prefix+strings.Join(names, ","))...)
}

func subfieldRace(region string) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		bcf, err := r.bcf(synth.Sites)
		return race{
			ours: sideOf(r.region(d.store, region, "-H", "-c", "POS,vep/SYMBOL,vep/Consequence")),
			peer: sideOf(cmd("bcftools", "+split-vep", "-r", region, "-a", "vep", "-f", `%POS\t%SYMBOL\t%Consequence\n`, bcf)),
		}, err
	}
}

func tableRace(region, format string) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		bcf, err := r.bcf(synth.WGS)
		return race{
			ours:          sideOf(r.region(d.store, region, "--regions-overlap", "pos", "-H", "-O", format, "-c", "CHROM,POS,ID,REF,ALT,QUAL,FILTER,AF,SAMPLE,GT,AD")),
			peer:          sideOf(cmd("bcftools", "query", "-r", region, "-f", `%CHROM\t%POS\t%ID\t%REF\t%ALT\t%QUAL\t%FILTER\t%AF[\t%SAMPLE\t%GT\t%AD]\n`, bcf)),
			differentData: format == "p" || format == "a", // they have no lines to count
		}, err
	}
}

func bgzfRace(region string) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		bcf, err := r.bcf(synth.WGS)
		out := r.scratch("out.vcf.gz")
		listings := []command{cmd("bcftools", "view", "-H", out)}
		return race{
			ours: side{[]command{r.region(d.store, region, "-o", out)}, listings},
			peer: side{[]command{cmd("bcftools", "view", "--threads", threads, "-r", region, "-Oz", "-o", out, bcf)}, listings},
		}, err
	}
}
