package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() { register(alleleRows) }

func alleleRows(*rig) (rows []row, err error) {
	const normed, tagged = "`bcftools norm -m-`, then `query`", "`bcftools +fill-tags`, then `query`"
	for _, size := range []struct {
		name  string
		bases int
	}{{"1 kb", 1000}, {"200 kb", 200_000}} {
		add := func(job, peer string, w synth.Workload, plan func(*rig, dataset, string) (race, error)) {
			rows = append(rows, row{name: fmt.Sprintf("alleles %s, %s of %s", job, size.name, w.Name), peer: peer, target: faster(2), measure: on(w, func(r *rig, d dataset) (race, error) {
				regions, err := r.regions(d.vcfs[0], 1, size.bases)
				if err != nil {
					return race{}, err
				}
				return plan(r, d, regions[0])
			})})
		}
		add("--split", normed, synth.Joint, normRace(synth.Joint, `[%POS\t%REF\t%ALT\t%SAMPLE\t%GT\n]`, "--split", "-c", "pos,ref,alt,sample_id,genotype"))
		add("--matrix", normed, synth.Phased, normRace(synth.Phased, `%POS\t%REF\t%ALT[\t%GT]\n`, "--matrix", "-c", "pos,ref,alt"))
		add("--freq", tagged, synth.Phased, fillTagsRace)
		add("--freq, against plink2", "`plink2 --freq` on .pgen", synth.Phased, plinkRace)
		add("--annotate", "`bcftools annotate`, then `query`", synth.Joint, annotateRace)
		add("--join", "DuckDB on the same store", synth.Joint, joinRace)
		add("--summary", "DuckDB on the same store", synth.Joint, summaryRace)
	}
	return append(rows,
		row{name: "alleles, one by name in phased", peer: "`bcftools query` on BCF", target: faster(2), measure: on(synth.Phased, namedAlleleRace)},
		row{name: "alleles --freq, chr1 of many", peer: "DuckDB on the same store", target: faster(2), measure: on(synth.Many, mergedFreqRace)},
	), nil
}

// pipeline joins bcftools commands. The shell's start, about a millisecond, counts against them.
func pipeline(stages ...[]string) side {
	var script []string
	for _, stage := range stages {
		words := []string{"bcftools"}
		for _, word := range stage {
			words = append(words, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
		}
		script = append(script, strings.Join(words, " "))
	}
	return sideOf(cmd("sh", "-c", strings.Join(script, " | ")))
}

// alleleSide has us match on POS, as the peers do here, so that both give the same alleles.
func (r *rig) alleleSide(store, region string, args ...string) side {
	return sideOf(r.region(append([]string{store, region, "-H", "--regions-overlap", "pos"}, args...)...))
}

func splitStage(bcf, region string) []string {
	return []string{"norm", "-m-", "-Ou", "--regions-overlap", "pos", "-r", region, bcf}
}

func normRace(w synth.Workload, format string, args ...string) func(*rig, dataset, string) (race, error) {
	return func(r *rig, d dataset, region string) (race, error) {
		bcf, err := r.bcf(w)
		return race{ours: r.alleleSide(d.store, region, args...), peer: pipeline(splitStage(bcf, region), []string{"query", "-f", format})}, err
	}
}

const frequencyFormat = `%POS\t%REF\t%ALT\t%AC\t%AN\t%AF\n`

// fillTagsRace spares the peer the splitting, so it has a line for each record where we have one for each allele.
func fillTagsRace(r *rig, d dataset, region string) (race, error) {
	bcf, err := r.bcf(synth.Phased)
	return race{
		ours: r.alleleSide(d.store, region, "--freq"), differentData: true,
		peer: pipeline([]string{"+fill-tags", "-Ou", "-r", region, bcf, "--", "-t", "AC,AN,AF"}, []string{"query", "-f", frequencyFormat}),
	}, err
}

// mergedFreqRace spares the peer the splitting, and the search for what else a sample has at each position.
func mergedFreqRace(r *rig, d dataset) (race, error) {
	calls := sqlString(filepath.Join(d.store, "calls", "chrom_part=chr1", "*.parquet"))
	return race{
		ours: r.alleleSide(d.store, "chr1", "--freq", "--missing-to-ref"), differentData: true,
		peer: printedByDuckDB(fmt.Sprintf("SELECT pos, ref, alt, sum(alt_count), sum(alt_count) / %d FROM %s GROUP BY ALL ORDER BY pos", 2*len(d.vcfs), calls)),
	}, nil
}

func printedByDuckDB(query string) side {
	return sideOf(cmd("duckdb", "-c", "COPY ("+query+") TO '/dev/stdout' (FORMAT csv, HEADER false)"))
}

// bounds returns the first and last base of a region of chr1.
func bounds(region string) (first, last string) {
	first, last, _ = strings.Cut(strings.TrimPrefix(region, "chr1:"), "-")
	return first, last
}

func plinkRace(r *rig, d dataset, region string) (race, error) {
	prefix, out := r.path("phased"), r.scratch("plink")
	bcf, err := r.bcf(synth.Phased)
	if err == nil {
		err = r.index(prefix+".pgen", cmd("plink2", "--bcf", bcf, "--make-pgen", "--out", prefix))
	}
	first, last := bounds(region)
	return race{
		ours: r.alleleSide(d.store, region, "--freq"), differentData: true,
		peer: side{
			[]command{cmd("plink2", "--pfile", prefix, "--chr", "1", "--from-bp", first, "--to-bp", last, "--freq", "--out", out)},
			[]command{cmd("tail", "-n", "+2", out+".afreq")},
		},
	}, err
}

// annotateRace gives the peer the cohort ready split and without genotypes, since bcftools annotate needs an indexed file.
func annotateRace(r *rig, d dataset, region string) (race, error) {
	sites, err := r.dataset(synth.Sites)
	if err != nil {
		return race{}, err
	}
	sitesBCF, err := r.bcf(synth.Sites)
	if err != nil {
		return race{}, err
	}
	split, err := cached(r.path("joint.split.bcf"), func(file io.Writer) error {
		return r.run(pipeline([]string{"view", "-G", "-Ou", d.vcfs[0]}, []string{"norm", "-m-", "-Ob"}).commands[0], file)
	})
	if err == nil {
		err = r.index(split+".csi", cmd("bcftools", "index", split))
	}
	return race{
		ours: r.alleleSide(d.store, region, "-G", "-c", "pos,ref,alt", "--annotate", sites.store+":AF,AC"),
		peer: pipeline([]string{"annotate", "-Ou", "--regions-overlap", "pos", "-r", region, "-a", sitesBCF, "-c", "INFO/AF,INFO/AC", split},
			[]string{"query", "-f", `%POS\t%REF\t%ALT\t%AF\t%AC\n`}),
	}, err
}

func namedAlleleRace(r *rig, d dataset) (race, error) {
	bcf, err := r.bcf(synth.Phased)
	if err != nil {
		return race{}, err
	}
	regions, err := r.regions(d.vcfs[0], lookupsPerRun, 1000)
	c := race{jobs: len(regions)}
	for i := 0; i < len(regions) && err == nil; i++ {
		var names string
		names, err = r.output(cmd("bcftools", "query", "-r", regions[i], "-i", `N_ALT=1 && TYPE="snp"`, "-f", `%CHROM:%POS:%REF:%ALT\n`, bcf))
		name, _, _ := strings.Cut(names, "\n")
		var pos int
		var ref, alt rune
		if err == nil {
			_, err = fmt.Sscanf(name, "chr1:%d:%c:%c", &pos, &ref, &alt)
		}
		c.ours.commands = append(c.ours.commands, r.region(d.store, name, "-H", "-c", "sample_id,genotype"))
		c.peer.commands = append(c.peer.commands, cmd("bcftools", "query", "-r", fmt.Sprint("chr1:", pos),
			"-i", fmt.Sprintf(`REF="%c" && ALT="%c"`, ref, alt), "-f", `[%SAMPLE\t%GT\n]`, bcf))
	}
	return c, err
}

// studyStore returns a copy of a store with an Olink export of its samples, which is made again with the store.
func (r *rig) studyStore(d dataset) (string, error) {
	store := filepath.Join(filepath.Dir(d.store), "study")
	stamp := store + ".built-by"
	if builtBy, err := os.ReadFile(stamp); err == nil && string(builtBy) == r.buildID {
		return store, nil
	}
	export, err := cached(r.path("assays", "study.csv"), synth.Assay{Seed: r.seed, Features: 3000, Samples: synth.Joint.Samples}.WriteOlink)
	for _, c := range []command{cmd("rm", "-rf", store), cmd("cp", "-r", d.store, store), r.vcf2pq("assay", "add", store, "olink", export)} {
		if err == nil {
			err = r.run(c, nil)
		}
	}
	if err != nil {
		return "", err
	}
	return store, os.WriteFile(stamp, []byte(r.buildID), 0o666)
}

// studyRace races our arguments against a query, whose views are the region's calls and one protein's values.
func studyRace(r *rig, d dataset, region, query string, args ...string) (race, error) {
	store, err := r.studyStore(d)
	first, last := bounds(region)
	views := fmt.Sprintf("WITH calls AS (FROM %s WHERE pos BETWEEN %s AND %s), protein AS (FROM %s WHERE feature = 'PROT7') ",
		sqlString(filepath.Join(store, "calls", "*", "*.parquet")), first, last, sqlString(filepath.Join(store, "assays", "olink", "*.parquet")))
	return race{
		ours: r.alleleSide(store, region, append(args, "--join", "olink:PROT7")...),
		peer: printedByDuckDB(views + query),
	}, err
}

func joinRace(r *rig, d dataset, region string) (race, error) {
	return studyRace(r, d, region, "SELECT pos, sample_id, alt_count, feature, value, value_text, unit, timestamp FROM calls LEFT JOIN protein USING (sample_id)",
		"-c", "pos,sample_id,alt_count")
}

// summaryRace spares the peer the splitting and the mean of each sample's repeats, so the sides' rows differ a little.
func summaryRace(r *rig, d dataset, region string) (race, error) {
	c, err := studyRace(r, d, region, "SELECT pos, ref, alt, alt_count, count(*), count(value), avg(value), stddev(value), "+
		"quantile_cont(value, [0, 0.25, 0.5, 0.75, 1]) FROM calls LEFT JOIN protein USING (sample_id) GROUP BY ALL", "--summary")
	c.differentData = true
	return c, err
}
