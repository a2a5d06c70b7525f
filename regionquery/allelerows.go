package regionquery

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/summary"
	"github.com/vcf2pq/vcf2pq/internal/table"
)

// alleleRows says where in a window each row of a table comes from.
type alleleRows struct {
	*window
	rows int
	// allele has each row's index in the window's alleles.
	allele []int32
	// sample, code and call have each row's sample, verdict and deciding call. Only rows of samples have them.
	sample, code, call []int32
	// record has each row's record, and listing the same where that lists the allele, as its ALT of this number.
	record, listing, number []int32
	// counts has, in a matrix, each verdict's cell.
	counts columnar.Vector
	// summaries has the rows of a summary.
	summaries []summaryRow
	grouper   summary.Grouper
}

// layOutAlleles makes each allele some rows that have no sample.
func (r *alleleRows) layOutAlleles(each int) {
	r.allele, r.record, r.number = r.allele[:0], r.record[:0], r.number[:0]
	for i := range r.alleles {
		for range each {
			r.addRowOf(i)
		}
	}
}

func (r *alleleRows) addRowOf(i int) {
	first := r.alleles[i].first
	r.allele, r.record, r.number = append(r.allele, int32(i)), append(r.record, first.Record), append(r.number, first.Number)
	r.rows, r.listing = len(r.allele), r.record
}

// layOutSamples makes a row of each allele and sample, or of those that are carriers.
func (r *alleleRows) layOutSamples() {
	cells := len(r.alleles) * len(r.samples)
	r.allele, r.sample = slices.Grow(r.allele[:0], cells), slices.Grow(r.sample[:0], cells)
	d, verdicts := r.decisions, r.sweeper.All
	for i := range r.alleles {
		for sample, code := range r.codesOf(i) {
			if r.carriers && verdicts[code].Count == 0 {
				continue
			}
			// Carriers' entries move up over those of the others.
			if from, to := i*len(r.samples)+sample, len(r.allele); from != to {
				if d.Codes[to] = code; r.needs.origins {
					d.Records[to], d.Calls[to], r.altNumbers[to] = d.Records[from], d.Calls[from], r.altNumbers[from]
				}
			}
			r.allele, r.sample = append(r.allele, int32(i)), append(r.sample, int32(sample))
		}
	}
	r.rows = len(r.allele)
	if r.code = d.Codes[:r.rows]; !r.needs.origins {
		return
	}
	r.record, r.call, r.number = d.Records[:r.rows], d.Calls[:r.rows], r.altNumbers[:r.rows]
	r.listing = append(r.listing[:0], r.record...)
	for row, number := range r.number {
		if number == 0 {
			r.listing[row] = -1
		}
	}
}

// alleleLayout is one kind of table of alleles.
type alleleLayout struct {
	// defaults names the columns that -c replaces, and own has those that follow them and the annotations.
	defaults string
	own      []alleleColumn
	// bySample says that rows have samples.
	bySample bool
	// alleles is how many a window should have.
	alleles int
	layOut  func(*alleleRows)
	// take, if set, sees each table's rows before they are written, and finish is called after the last.
	take   func(*alleleRows) error
	finish func() error
}

const alleleColumnNames = "chrom pos id ref alt"

// windowCells bounds the cells of a window that are not rows.
const windowCells = 1 << 18

func (s *alleleScan) layout(ctx context.Context) (alleleLayout, error) {
	switch {
	case s.Freq:
		return s.freqLayout(ctx)
	case s.Matrix:
		return s.matrixLayout(), nil
	case s.summarizes():
		return s.summaryLayout(ctx)
	case s.sitesOnly || len(s.samples) == 0:
		return alleleLayout{defaults: alleleColumnNames, alleles: windowRows, layOut: func(r *alleleRows) { r.layOutAlleles(1) }}, nil
	}
	s.needs.verdicts = true
	return alleleLayout{
		defaults: alleleColumnNames + " sample_id genotype alt_count called_count status",
		bySample: true, alleles: windowRows / 4 / len(s.samples), layOut: (*alleleRows).layOutSamples,
	}, nil
}

// alleleResult returns the table of alleles that the query asks for. If it is keyed, sample_id follows its columns.
func (q *query) alleleResult(ctx context.Context, keyed bool) (r result, err error) {
	s, err := q.newAlleleScan(ctx)
	if err != nil {
		return r, err
	}
	layout, err := s.layout(ctx)
	if err != nil {
		return r, err
	}
	names := s.Columns
	if len(names) == 0 {
		names = strings.Fields(layout.defaults)
	}
	names = q.withLabel(names)
	var columns []alleleColumn
	for _, name := range names {
		if slices.ContainsFunc(layout.own, func(c alleleColumn) bool { return c.Name == name }) && !s.Matrix {
			return r, invalid("-c chooses the columns before %s, which is always there", name)
		}
		c, err := s.alleleColumn(ctx, name, layout.bySample)
		if err != nil {
			return r, err
		}
		columns = append(columns, c)
	}
	columns = slices.Concat(columns, s.annotationColumns(), layout.own)
	r.columns = make([]table.Column, 0, len(columns)+1)
	for _, c := range columns {
		r.columns = append(r.columns, c.Column)
	}
	if err = distinctNames(r.columns, len(names)); keyed {
		key := s.sampleColumn(textColumn("sample_id"))
		columns, r.columns = append(columns, key), append(r.columns, key.Column)
	}
	r.send = func(ctx context.Context, w table.Writer) error {
		if s.Matrix && len(s.samples) > 0 && table.NewGridEncoder(w) != nil {
			return s.sendGrid(ctx, w, columns[:len(columns)-len(s.samples)])
		}
		err := s.sweep(ctx, layout.alleles, func() windowSink {
			return &rowSink{layout: &layout, columns: columns, scratch: make([]columnScratch, len(columns)), encoder: w.NewEncoder()}
		})
		if err != nil || layout.finish == nil {
			return err
		}
		return layout.finish()
	}
	return r, err
}

// distinctNames checks that no column from the given one on has the name of another.
func distinctNames(columns []table.Column, from int) error {
	seen := make(map[string]bool, len(columns))
	for i, c := range columns {
		if seen[c.Name] && i >= from {
			return fmt.Errorf("two columns would be called %q: leave one out", c.Name)
		}
		seen[c.Name] = true
	}
	return nil
}

// rowSink makes tables of windows.
type rowSink struct {
	layout  *alleleLayout
	columns []alleleColumn
	encoder table.Encoder

	rows    alleleRows
	scratch []columnScratch
	table   table.Table
}

// columnScratch is a column's own memory. Its vectors are empty when the column's view is asked for.
type columnScratch struct {
	vector, picked columnar.Vector
	rows           []int32
}

func (s *rowSink) prepare(w *window) error {
	s.rows.window = w
	s.layout.layOut(&s.rows)
	s.table.Rows, s.table.Views = s.rows.rows, s.rows.appendViews(s.table.Views[:0], s.columns, s.scratch)
	return s.encoder.Prepare(&s.table)
}

func (r *alleleRows) appendViews(views []table.View, columns []alleleColumn, scratch []columnScratch) []table.View {
	for i, c := range columns {
		scratch[i].vector.Reset()
		scratch[i].picked.Reset()
		views = append(views, c.view(r, &scratch[i]))
	}
	return views
}

func (s *rowSink) emit() error {
	if s.layout.take != nil {
		if err := s.layout.take(&s.rows); err != nil {
			return err
		}
	}
	return s.encoder.Emit()
}
