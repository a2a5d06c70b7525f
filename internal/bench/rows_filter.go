package main

import (
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() { register(filterRows) }

func filterRows(*rig) ([]row, error) {
	const view, query = "`bcftools view` on BCF", "`bcftools query` on BCF"
	const site, call = `QUAL>1000 && INFO/DP>40 && FILTER="PASS"`, `GT="het" & FMT/GQ>90 & FMT/AD[:1]>25`
	return []row{
		{name: "filter 10 kb of wgs, as VCF", peer: view, target: faster(2), measure: on(synth.WGS, shortFilters("-i", "QUAL>100 && FMT/DP>20"))},
		{name: "filter wgs by -f and -v, as VCF", peer: view, target: faster(2), measure: on(synth.WGS, viewRace(synth.WGS, "-f", "PASS", "-v", "indels"))},
		{name: "filter wgs by QUAL and INFO, as VCF", peer: view, target: faster(2), measure: on(synth.WGS, viewRace(synth.WGS, "-i", site))},
		{name: "filter wgs by FORMAT, as VCF", peer: view, target: faster(2), measure: on(synth.WGS, viewRace(synth.WGS, "-i", call))},
		{name: "filter sites by a VEP pattern, as VCF", peer: view, target: faster(2), measure: on(synth.Sites, viewRace(synth.Sites, "-i", `vep~"|HIGH|"`))},
		{name: "filter calls of joint by FORMAT", peer: query, target: faster(2), measure: on(synth.Joint, callRace(synth.Joint, call, "-i", call))},
		{name: "filter carriers in phased", peer: query, target: faster(2), measure: on(synth.Phased, callRace(synth.Phased, `GT="alt"`, "--carriers"))},
		{name: "filter wgs by --id", peer: view, target: faster(10), measure: on(synth.WGS, idRace)},
	}, nil
}

// viewPair returns our command and bcftools view's for arguments that both take.
func viewPair(r *rig, d dataset, bcf string, args ...string) (ours, peer command) {
	return r.region(slices.Concat([]string{d.store, "-O", "v", "-H"}, args)...), cmd("bcftools", slices.Concat([]string{"view", "-H", bcf}, args)...)
}

func viewRace(w synth.Workload, args ...string) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		bcf, err := r.bcf(w)
		ours, peer := viewPair(r, d, bcf, args...)
		return race{ours: sideOf(ours), peer: sideOf(peer)}, err
	}
}

func shortFilters(args ...string) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		regions, err := r.regions(d.vcfs[0], lookupsPerRun, 10_000)
		if err != nil {
			return race{}, err
		}
		bcf, err := r.bcf(synth.WGS)
		c := race{jobs: len(regions)}
		for _, region := range regions {
			ours, peer := viewPair(r, d, bcf, append([]string{"-r", region}, args...)...)
			c.ours.commands, c.peer.commands = append(c.ours.commands, ours), append(c.peer.commands, peer)
		}
		return c, err
	}
}

// callRace races our arguments against bcftools query with an expression that picks the same calls.
func callRace(w synth.Workload, expression string, args ...string) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		bcf, err := r.bcf(w)
		return race{
			ours: sideOf(r.region(append([]string{d.store, "-H", "-c", "pos,sample_id,genotype"}, args...)...)),
			peer: sideOf(cmd("bcftools", "query", "-i", expression, "-f", `[%POS\t%SAMPLE\t%GT\n]`, bcf)),
		}, err
	}
}

// idRace looks for the first ID of chr2. Both sides read on to the end, since an ID can occur again.
func idRace(r *rig, d dataset) (race, error) {
	bcf, err := r.bcf(synth.WGS)
	if err != nil {
		return race{}, err
	}
	ids, err := r.output(cmd("bcftools", "query", "-r", "chr2", "-i", `ID!="."`, "-f", `%ID\n`, bcf))
	id, _, _ := strings.Cut(ids, "\n")
	return race{
		ours: sideOf(r.region(d.store, "-O", "v", "-H", "--id", id)),
		peer: sideOf(cmd("bcftools", "view", "-H", "-i", `ID="`+id+`"`, bcf)),
	}, err
}
