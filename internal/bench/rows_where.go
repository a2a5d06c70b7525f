package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() { register(whereRows) }

func whereRows(*rig) ([]row, error) {
	const view, query = "`bcftools view` on BCF", "`bcftools query` on BCF"
	return []row{
		{name: "regions: -r with 3 of 1 kb in wgs, as VCF", peer: view, target: faster(2), measure: on(synth.WGS, listRace(3))},
		{name: "regions: -r with 100 of 1 kb in wgs, as VCF", peer: view, target: faster(2), measure: on(synth.WGS, listRace(100))},
		{name: "regions: -R with 200,000 exons in wgs, as VCF", peer: "`bcftools view -T` on BCF", target: faster(2), measure: on(synth.WGS, exomeRace)},
		{name: "regions: -R with 10,000 intervals and --label in wgs", peer: "`tabix -R --separate-regions`", target: faster(2), measure: on(synth.WGS, labelRace)},
		{name: "regions: --gene with 1 of 60,000 in wgs, as VCF", peer: "`tabix`, given the place", target: faster(2), measure: on(synth.WGS, geneRace(1))},
		{name: "regions: --gene with 1,000 of 60,000 in wgs, as VCF", peer: "`tabix`, given the places", target: faster(2), measure: on(synth.WGS, geneRace(1000))},
		{name: "Go API: 1,000 queries of 1 kb in wgs", peer: query + ", in one run", target: faster(2), measure: on(synth.WGS, func(r *rig, d dataset) (race, error) {
			regions, err := r.spreadRegions(1000, 1000)
			if err != nil {
				return race{}, err
			}
			return apiRace(r, d, regions...)
		})},
		{name: "Go API: the rows of chr1 in wgs", peer: query, target: faster(2), measure: on(synth.WGS, func(r *rig, d dataset) (race, error) { return apiRace(r, d, "chr1") })},
	}, nil
}

// spreadRegions returns the intervals of r.bed as regions.
func (r *rig) spreadRegions(n, width int) (regions []string, err error) {
	path, err := r.bed(n, width)
	if err != nil {
		return nil, err
	}
	bed, err := os.ReadFile(path)
	for line := range strings.Lines(string(bed)) {
		var contig string
		var start, end int
		if _, err := fmt.Sscan(line, &contig, &start, &end); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		regions = append(regions, fmt.Sprintf("%s:%d-%d", contig, start+1, end))
	}
	return regions, err
}

func listRace(n int) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		regions, err := r.regions(d.vcfs[0], n, 1000)
		if err != nil {
			return race{}, err
		}
		return viewRace(synth.WGS, "-r", strings.Join(regions, ","))(r, d)
	}
}

// exomeRace gives the peer -T, which is far faster than its -R for so many intervals.
func exomeRace(r *rig, d dataset) (race, error) {
	bed, err := r.bed(200_000, 200)
	if err != nil {
		return race{}, err
	}
	bcf, err := r.bcf(synth.WGS)
	return race{
		ours: sideOf(r.region(d.store, "-R", bed, "--regions-overlap", "pos", "-O", "v", "-H")),
		peer: sideOf(cmd("bcftools", "view", "-H", "-T", bed, bcf)),
	}, err
}

func labelRace(r *rig, d dataset) (race, error) {
	bed, err := r.bed(10_000, 1000)
	return race{
		ours: sideOf(r.region(d.store, "-R", bed, "--label", "-H")),
		peer: side{
			commands: []command{cmd("tabix", "--separate-regions", "-R", bed, d.vcfs[0])},
			listings: []command{cmd("tabix", "-R", bed, d.vcfs[0])},
		},
	}, err
}

// geneRace loads as many genes as a human annotation has into a copy of the store, and looks up n of them.
func geneRace(n int) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		places, err := r.spreadRegions(60_000, 20_000)
		if err != nil {
			return race{}, err
		}
		models, err := cached(r.path("genes.gtf"), func(file io.Writer) error {
			var text []byte
			for i, place := range places {
				contig, span, _ := strings.Cut(place, ":")
				text = fmt.Appendf(text, "%s\t.\tgene\t%s\t.\t+\t.\tgene_id \"ENSG%011d.1\"; gene_name \"GENE%[3]d\";\n", contig, strings.Replace(span, "-", "\t", 1), i)
			}
			_, err := file.Write(text)
			return err
		})
		if err != nil {
			return race{}, err
		}
		store := d.store + "-genes"
		for _, c := range []command{cmd("rm", "-rf", store), cmd("cp", "-r", d.store, store), r.vcf2pq("genes", store, models)} {
			if err := r.run(c, nil); err != nil {
				return race{}, err
			}
		}
		var names, regions []string
		for i := len(places) / n / 2; i < len(places); i += len(places) / n {
			names, regions = append(names, fmt.Sprint("GENE", i)), append(regions, places[i])
		}
		return race{
			ours: sideOf(r.region(store, "--gene", strings.Join(names, ","), "-O", "v", "-H")),
			peer: sideOf(cmd("tabix", slices.Concat(d.vcfs, regions)...)),
		}, nil
	}
}

func apiRace(r *rig, d dataset, regions ...string) (race, error) {
	program := r.path("bin", "lookups")
	build := cmd("env", "CGO_ENABLED=0", "go", "build", "-buildvcs=false", "-o", program, "github.com/vcf2pq/vcf2pq/internal/bench/lookups")
	if err := r.run(build, nil); err != nil {
		return race{}, err
	}
	bcf, err := r.bcf(synth.WGS)
	return race{
		ours: sideOf(cmd(program, append([]string{d.store}, regions...)...)),
		peer: sideOf(cmd("bcftools", "query", "-r", strings.Join(regions, ","), "-f", `%POS[\t%GT]\n`, bcf)),
		// The peer's query 1.16 leaves out the few deletions that start before a region.
		differentData: len(regions) > 1,
	}, err
}
