package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() { register(sqlRows) }

// sqlRows judge the layout of our files: DuckDB runs one query on them, and on its own copy of each table.
func sqlRows(*rig) (rows []row, err error) {
	for _, w := range []synth.Workload{synth.Joint, synth.WGS, synth.Phased} {
		for _, q := range [][2]string{
			{"region", "SELECT pos, sample_id, alt_count FROM $calls WHERE chrom = 'chr1' AND pos BETWEEN $range"},
			{"per-sample", "SELECT chrom, count(*), sum(alt_count) FROM $calls WHERE sample_id = $sample GROUP BY chrom"},
			{"join", "SELECT sample_id, sum(alt_count) FROM $calls JOIN $variants USING (chrom, pos, source_id, rank_at_pos) " +
				"WHERE info_AF[1] < 0.6 GROUP BY sample_id"},
		} {
			rows = append(rows, row{
				name: fmt.Sprintf("DuckDB %s query on %s", q[0], w.Name), peer: "the same on DuckDB's own `COPY`",
				target: faster(1), slow: w.Name == synth.Phased.Name, measure: on(w, layoutRace(q[1])),
			})
		}
	}
	for _, w := range []synth.Workload{synth.WGS, synth.Phased, synth.Many} {
		rows = append(rows, row{
			name: "vcf2pq sql, region() of 10 kb in " + w.Name, peer: "bcftools (`merge`, `norm -m-`, `query`) into DuckDB",
			target: faster(1), slow: w.Files > 1, measure: on(w, macroRace),
		})
	}
	return rows, nil
}

// macroRace counts each allele's copies in SQL.
func macroRace(r *rig, d dataset) (race, error) {
	regions, err := r.regions(d.vcfs[0], 1, 10_000)
	if err != nil {
		return race{}, err
	}
	split := `bcftools norm -m- -Ou -r "$region" "$1"`
	if len(d.vcfs) > 1 {
		split = `bcftools merge -m none -Ou -r "$region" "$@" | bcftools norm -m- -Ou`
	}
	pipeline := `region=$1 query=$2; shift 2; ` + split + ` | bcftools query -f '[%POS\t%REF\t%ALT\t%SAMPLE\t%GT\n]' | duckdb -csv -c "$query"`
	const query = `SELECT pos, ref, alt, sum(len(gt) - len(replace(gt, '1', '')))
		FROM read_csv('/dev/stdin', auto_detect = false, delim = '\t', columns = {pos: 'INT', ref: 'TEXT', alt: 'TEXT', sample_id: 'TEXT', gt: 'TEXT'})
		GROUP BY ALL`
	return race{
		ours: sideOf(r.vcf2pq("sql", d.store, "SELECT pos, ref, alt, sum(alt_count) FROM region("+sqlText(regions[0])+") GROUP BY ALL")),
		peer: sideOf(cmd("sh", append([]string{"-c", pipeline, "sh", regions[0], query}, d.vcfs...)...)),
	}, nil
}

func sqlText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func duckdb(query string) command { return cmd("duckdb", "-csv", "-noheader", "-c", query) }

func layoutRace(query string) func(*rig, dataset) (race, error) {
	return func(r *rig, d dataset) (race, error) {
		regions, err := r.regions(d.vcfs[0], 1, 10_000)
		if err != nil {
			return race{}, err
		}
		sample, err := r.output(duckdb("SELECT max(sample_id) FROM " + sqlText(d.store+"/samples/*.parquet")))
		if err != nil {
			return race{}, err
		}
		query := strings.NewReplacer("$range", strings.Replace(strings.TrimPrefix(regions[0], "chr1:"), "-", " AND ", 1), "$sample", sqlText(sample)).Replace(query)
		ours, theirs := query, query
		for _, table := range []string{"calls", "variants"} {
			files, copied := sqlText(d.store+"/"+table+"/*/*.parquet"), d.store+"-duckdb-"+table+".parquet"
			if _, err := os.Stat(copied); err != nil {
				progress("building", copied)
				if err := r.run(duckdb(fmt.Sprintf("COPY (FROM %s) TO %s (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE)", files, sqlText(copied))), nil); err != nil {
					return race{}, err
				}
			}
			ours, theirs = strings.ReplaceAll(ours, "$"+table, files), strings.ReplaceAll(theirs, "$"+table, sqlText(copied))
		}
		return race{ours: sideOf(duckdb(ours)), peer: sideOf(duckdb(theirs))}, nil
	}
}
