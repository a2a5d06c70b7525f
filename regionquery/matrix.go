package regionquery

import (
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/table"
)

// matrixLayout has a row for each allele, and a column of counts for each sample.
func (s *alleleScan) matrixLayout() alleleLayout {
	s.needs.verdicts = true
	layout := alleleLayout{defaults: alleleColumnNames, alleles: windowCells / max(len(s.samples), 1), layOut: (*alleleRows).layOutMatrix}
	for sample, id := range s.samples {
		layout.own = append(layout.own, alleleColumn{scalarColumn(id, columnar.Int16), func(r *alleleRows, _ *columnScratch) table.View {
			return table.View{Vector: &r.counts, Rows: r.code[sample*r.rows : (sample+1)*r.rows]}
		}})
	}
	return layout
}

// layOutMatrix sets code to the verdicts, one sample after another, and counts to what each verdict shows.
func (r *alleleRows) layOutMatrix() {
	r.layOutAlleles(1)
	r.counts.Reset()
	for code, verdict := range r.sweeper.All {
		if verdict.Called > 0 {
			r.counts.Set(code, columnar.IntValue(int64(verdict.Count)))
		}
	}
	samples := len(r.samples)
	r.code = slices.Grow(r.code[:0], r.rows*samples)[:r.rows*samples]
	const tile = 16 // the codes of a cache line
	for first := 0; first < r.rows; first += tile {
		from := r.decisions.Codes[first*samples:]
		for sample := range samples {
			to := r.code[sample*r.rows+first : sample*r.rows+min(first+tile, r.rows)]
			for i := range to {
				to[i] = from[i*samples+sample]
			}
		}
	}
}
