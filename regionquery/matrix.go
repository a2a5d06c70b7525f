package regionquery

import (
	"context"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/table"
)

// matrixLayout has a row for each allele, and a column of counts for each sample.
func (s *alleleScan) matrixLayout() alleleLayout {
	s.needs.verdicts = true
	layout := alleleLayout{defaults: alleleColumnNames, alleles: 4 * windowCells / max(len(s.samples), 1), layOut: (*alleleRows).layOutMatrix}
	layout.own = make([]alleleColumn, len(s.samples))
	for sample, id := range s.samples {
		layout.own[sample] = alleleColumn{scalarColumn(id, columnar.Int16), func(r *alleleRows, _ *columnScratch) table.View {
			return table.View{Vector: &r.counts, Rows: r.code[sample*r.rows : (sample+1)*r.rows]}
		}}
	}
	return layout
}

// sendGrid writes a matrix as TSV or CSV, which take the verdicts in the order in which a window has them.
// The columns are those before the samples'.
func (s *alleleScan) sendGrid(ctx context.Context, w table.Writer, columns []alleleColumn) error {
	return s.sweep(ctx, windowCells/len(s.samples), func() windowSink {
		return &gridSink{columns: columns, scratch: make([]columnScratch, len(columns)), encoder: table.NewGridEncoder(w)}
	})
}

type gridSink struct {
	columns []alleleColumn
	encoder *table.GridEncoder
	rows    alleleRows
	scratch []columnScratch
	table   table.Table
}

func (s *gridSink) prepare(w *window) error {
	s.rows.window = w
	s.rows.layOutCounts()
	s.table.Rows, s.table.Views = s.rows.rows, s.rows.appendViews(s.table.Views[:0], s.columns, s.scratch)
	s.encoder.PrepareGrid(&s.table, &s.rows.counts, len(w.sweeper.All), w.decisions.Codes)
	return nil
}

func (s *gridSink) emit() error { return s.encoder.Emit() }

// layOutCounts makes a row of each allele, and sets counts to what each verdict shows.
func (r *alleleRows) layOutCounts() {
	r.layOutAlleles(1)
	r.counts.Reset()
	for code, verdict := range r.sweeper.All {
		if verdict.Called > 0 {
			r.counts.Set(code, columnar.IntValue(int64(verdict.Count)))
		}
	}
}

// layOutMatrix also sets code to the verdicts, one sample after another.
func (r *alleleRows) layOutMatrix() {
	r.layOutCounts()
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
