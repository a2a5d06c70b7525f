package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() { register(assayRows) }

// An assayExport is an input of assay add, and the query that gives DuckDB its rows in long form.
type assayExport struct {
	name, peer        string
	features, samples int
	write             func(r *rig, size synth.Assay) (path, query string, err error)
}

func assayRows(*rig) (rows []row, err error) {
	const unpivot, sorted = "DuckDB `UNPIVOT` and `COPY`, unsorted", "DuckDB `COPY ... ORDER BY`"
	for _, export := range []assayExport{
		{"a matrix of 2,000 genes by 12 samples", unpivot, 2000, 12, (*rig).countMatrix},
		{"a matrix of 60,000 genes by 1,000 samples", unpivot, 60_000, 1000, (*rig).countMatrix},
		{"40 salmon folders of 60,000 transcripts", sorted, 60_000, 40, (*rig).salmonFolders},
		{"Olink NPX of 92 proteins by 88 samples", sorted, 92, 88, (*rig).olinkExport},
		{"Olink NPX of 3,000 proteins by 1,000 samples", sorted, 3000, 1000, (*rig).olinkExport},
	} {
		var peak int64
		rows = append(rows, row{name: "assay add " + export.name, peer: export.peer, target: faster(1), measure: func(r *rig) (result, error) {
			c, err := r.assayRace(export)
			if err != nil {
				return result{}, err
			}
			res, err := r.race(c)
			peak = res.ours.peak
			return res, err
		}}, row{name: "memory to add " + export.name, target: under(512e6), measure: func(r *rig) (result, error) {
			c, err := r.assayRace(export)
			if err == nil && peak == 0 {
				_, peak, err = r.inspect(sideOf(c.ours.commands...))
			}
			return result{ours: cost{bytes: peak}}, err
		}})
	}
	return rows, nil
}

// assayRace has each side list its features with their totals.
func (r *rig) assayRace(export assayExport) (race, error) {
	path, query, err := export.write(r, synth.Assay{Seed: r.seed, Features: max(int(float64(export.features)*r.scale), 2), Samples: export.samples})
	features := func(files string) []command {
		return []command{cmd("duckdb", "-csv", "-c", fmt.Sprintf("SELECT feature, sum(value) FROM %s GROUP BY ALL HAVING count(*) = %d", sqlString(files), export.samples))}
	}
	store, copied := r.scratch("store"), r.scratch("assay.parquet")
	return race{
		ours: side{[]command{r.vcf2pq("assay", "add", store, "a", path)}, features(filepath.Join(store, "assays", "a", "*.parquet"))},
		peer: side{[]command{cmd("duckdb", "-c", fmt.Sprintf("SET temp_directory = %s; COPY (%s) TO %s (COMPRESSION zstd)",
			sqlString(r.scratch("spill")), query, sqlString(copied)))}, features(copied)},
	}, err
}

func sqlString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (r *rig) countMatrix(size synth.Assay) (path, query string, err error) {
	path, err = cached(r.path("assays", fmt.Sprintf("counts%dx%d.tsv", size.Features, size.Samples)), size.WriteCounts)
	return path, "SELECT sample_id, gene_id AS feature, value::DOUBLE AS value FROM (UNPIVOT read_csv(" + sqlString(path) +
		") ON COLUMNS(* EXCLUDE gene_id) INTO NAME sample_id VALUE value)", err
}

func (r *rig) salmonFolders(size synth.Assay) (path, query string, err error) {
	path = r.path("assays", fmt.Sprintf("salmon%dx%d", size.Features, size.Samples))
	for i := 0; i < size.Samples && err == nil; i++ {
		_, err = cached(filepath.Join(path, synth.SampleName(i), "quant.sf"), func(w io.Writer) error { return size.WriteSalmon(w, i) })
	}
	return path, "SELECT parse_path(filename)[-2] AS sample_id, Name AS feature, TPM AS value, Length, EffectiveLength, NumReads FROM read_csv(" +
		sqlString(filepath.Join(path, "*", "quant.sf")) + ", filename = true) ORDER BY feature", err
}

func (r *rig) olinkExport(size synth.Assay) (path, query string, err error) {
	path, err = cached(r.path("assays", fmt.Sprintf("olink%dx%d.csv", size.Features, size.Samples)), size.WriteOlink)
	return path, "SELECT * RENAME (SampleID AS sample_id, Assay AS feature, NPX AS value) FROM read_csv(" + sqlString(path) + ") ORDER BY feature", err
}
