package regionquery

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/schema"
)

// freqLayout has a row for each of a window's tallies.
func (s *alleleScan) freqLayout(ctx context.Context) (alleleLayout, error) {
	s.needs.tallies = true
	layout := alleleLayout{defaults: alleleColumnNames}
	if err := s.checkFreq(ctx); err != nil {
		return layout, err
	}
	if s.By.Name != "" {
		group, err := s.groupSamples(ctx)
		if err != nil {
			return layout, err
		}
		layout.own = append(layout.own, group)
	}
	each := max(s.needs.groupCount, 1)
	layout.alleles, layout.layOut = windowRows/each, func(r *alleleRows) { r.layOutAlleles(each) }
	layout.own = append(layout.own,
		ofTally("AC", columnar.Int64, func(t allele.Tally) columnar.Value { return columnar.IntValue(t.Count) }),
		ofTally("AN", columnar.Int64, func(t allele.Tally) columnar.Value { return columnar.IntValue(t.Called) }),
		ofTally("AF", columnar.Double, frequency),
		ofTally("unknown", columnar.Int64, func(t allele.Tally) columnar.Value { return columnar.IntValue(t.Unknown) }),
	)
	return layout, nil
}

// groupSamples makes the scan tally by a sample sheet's column, and returns that column.
func (s *alleleScan) groupSamples(ctx context.Context) (alleleColumn, error) {
	loaded, err := s.loadAssays(ctx, []Assay{s.By})
	if err != nil {
		return alleleColumn{}, err
	}
	sheet := loaded[0]
	if !sheet.Wide {
		return alleleColumn{}, fmt.Errorf("--by takes a column of a sample sheet, and %s holds measurements: for those, use --join and --summary", sheet.Assay)
	}
	groups, rows := sheet.Groups()
	s.needs.groups, s.needs.groupCount = groups, len(rows)
	return alleleColumn{table.Column{Column: sheet.Columns[0]}, func(r *alleleRows, scratch *columnScratch) table.View {
		scratch.rows = scratch.rows[:0]
		for range r.alleles {
			scratch.rows = append(scratch.rows, rows...)
		}
		return table.View{Vector: &sheet.Vectors[0], Rows: scratch.rows}
	}}, nil
}

func frequency(t allele.Tally) columnar.Value {
	if t.Called == 0 {
		return columnar.Null
	}
	return columnar.DoubleValue(float64(t.Count) / float64(t.Called))
}

func ofTally(name string, t columnar.Type, value func(allele.Tally) columnar.Value) alleleColumn {
	return alleleColumn{scalarColumn(name, t), func(r *alleleRows, scratch *columnScratch) table.View {
		for row, tally := range r.tallies {
			scratch.vector.Set(row, value(tally))
		}
		return table.View{Vector: &scratch.vector}
	}}
}

// checkFreq refuses a frequency that the query's rule for the unknown would bias.
func (s *alleleScan) checkFreq(ctx context.Context) error {
	if len(s.samples) == 0 {
		return errors.New("--freq counts genotypes, and the chosen sources have no samples: for a file's own frequencies use --split -c chrom,pos,ref,alt,info_AF")
	}
	shared := true
	for _, numbers := range s.numbers {
		shared = shared && (len(numbers) == 0 || len(numbers) == len(s.samples))
	}
	if shared || s.Unknown != LeaveUnknown {
		return nil
	}
	gvcfs, err := s.findGVCFs(ctx)
	if err != nil {
		return err
	}
	covered := make([]bool, len(s.samples))
	for _, source := range gvcfs {
		for _, sample := range s.numbers[source] {
			covered[sample] = true
		}
	}
	for sample, id := range s.samples {
		if !covered[sample] {
			return QueryError{fmt.Errorf("--freq would be biased: sample %q has no gVCF, and a plain VCF lists only the sites where its own samples vary. "+
				"Add --missing-to-ref to count a sample without a record as 0/0, or --called-only to leave it out", id)}
		}
	}
	return nil
}

// probedRecords is how many of its first records tell whether a source is a gVCF.
const probedRecords = 200

// findGVCFs returns the sources in which at least a quarter of the first records are blocks or have <*> or <NON_REF>.
// Headers cannot tell: the calls made from a gVCF keep its header lines.
func (s *alleleScan) findGVCFs(ctx context.Context) (gvcfs []int32, err error) {
	type probe struct {
		records, open int
		done          atomic.Bool
	}
	probes := map[int32]*probe{}
	for source, numbers := range s.numbers {
		if len(numbers) > 0 {
			probes[int32(source)] = &probe{}
		}
	}
	whole, err := s.store.compile(ctx, Query{Threads: s.Threads})
	if err != nil {
		return nil, err
	}
	plan, left := whole.plan, len(probes)
	plan.Columns = part.Columns{schema.Variants: {schema.Alt, schema.RefBlock}}
	plan.Sources = func(id int32) (scan.Calls, bool) {
		calls, known := whole.callsOf(id)
		calls.Skip = probes[id] == nil || probes[id].done.Load()
		return calls, known
	}
	err = eachBatch(ctx, &plan, func(b *batch.Batch) error {
		alts := &b.Variants[schema.Alt]
		for record := range b.Records {
			p, list := probes[b.Source(record)], alts.List(record)
			if p.done.Load() {
				continue
			}
			if allele.IsBlock(b, record) || len(list) > 0 && schema.Unspecified(alts.Text(list[len(list)-1])) {
				p.open++
			}
			if p.records++; p.records == probedRecords || 4*p.open >= probedRecords {
				p.done.Store(true)
				if left--; left == 0 {
					return errEnough
				}
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	for source, p := range probes {
		if p.open > 0 && 4*p.open >= p.records {
			gvcfs = append(gvcfs, source)
		}
	}
	return gvcfs, nil
}
