package regionquery

import (
	"context"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/filter"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/schema"
)

// alleleColumn is a column of a table of alleles.
type alleleColumn struct {
	table.Column
	view func(r *alleleRows, scratch *columnScratch) table.View
}

func scalarColumn(name string, t columnar.Type) table.Column {
	return table.Column{Column: columnar.Column{Name: name, Type: t}}
}

// ofAllele returns a column that has one value for each allele.
func ofAllele(c table.Column, value func(w *window, a *windowAllele, v *columnar.Vector) columnar.Value) alleleColumn {
	return alleleColumn{c, func(r *alleleRows, scratch *columnScratch) table.View {
		for i := range r.alleles {
			scratch.vector.Set(i, value(r.window, &r.alleles[i], &scratch.vector))
		}
		return table.View{Vector: &scratch.vector, Rows: r.allele}
	}}
}

// alleleColumn returns a column by any name that plain rows know, or status.
func (s *alleleScan) alleleColumn(ctx context.Context, name string, bySample bool) (alleleColumn, error) {
	c, err := column{Column: textColumn(name), perCall: true}, error(nil)
	if name != "status" {
		c, err = s.column(ctx, name)
	}
	list, index, subscripted := cutSubscript(c.Name)
	switch name = canonical(c.Name); {
	case err != nil:
		return alleleColumn{}, err
	case c.perCall && !bySample:
		return alleleColumn{}, invalid("the column %s belongs to calls, and these rows are alleles: use --split, without -G", c.Name)
	case subscripted:
		whole, err := s.alleleColumn(ctx, list, bySample)
		return alleleElement(c.Column, whole, index), err
	case name == "status":
		return alleleColumn{c.Column, statusView}, nil
	case name == "TYPE":
		return alleleType(c.Column), nil
	case name == labelName || name == "POS0":
		return spanColumn(c), nil
	case c.names:
		return s.sampleColumn(c.Column), nil
	case followsGenotype(s.plan.Schema, name):
		return alleleColumn{c.Column, func(r *alleleRows, scratch *columnScratch) table.View {
			return c.view(&frame{batch: &batch.Batch{Genotypes: r.sweeper.Genotypes, Codes: r.code}, rows: r.rows}, &scratch.vector)
		}}, nil
	}
	if own, ok := identityColumn(c.Column, s.plan.Schema.Named(schema.Variants, name)); ok {
		return own, nil
	}
	s.needs.origins = bySample
	return s.recordColumn(ctx, c)
}

// alleleType returns TYPE as -v sees it: that of the trimmed allele.
func alleleType(c table.Column) alleleColumn {
	c.Shape = columnar.Scalar
	return ofAllele(c, func(_ *window, a *windowAllele, v *columnar.Vector) (x columnar.Value) {
		for name := range filter.TypeOf(a.Ref, a.Alt).Names() {
			x = v.KeepString(name)
		}
		return x
	})
}

// alleleElement returns one element of a column's split form, so that AD[1] is the depth of the row's allele.
func alleleElement(c table.Column, whole alleleColumn, index int) alleleColumn {
	return alleleColumn{c, func(r *alleleRows, scratch *columnScratch) table.View {
		return elementView(whole.Column, whole.view(r, scratch), r.rows, index)
	}}
}

// elementView returns one element of each row of a view.
func elementView(c table.Column, whole table.View, rows, index int) table.View {
	// With a key, any column but a map has elements, and the query's own column has refused a map already.
	element, _ := elementColumn(column{Column: c, key: c.Name, view: func(*frame, *columnar.Vector) table.View { return whole }}, index)
	return element.view(&frame{rows: rows, records: whole.Rows}, new(columnar.Vector))
}

// spanColumn returns a column that follows from where a record lies, as if each allele were a record
// whose ALT is one text.
func spanColumn(c column) alleleColumn {
	return alleleColumn{c.Column, func(r *alleleRows, scratch *columnScratch) table.View {
		spans := batch.Batch{Records: len(r.alleles), Variants: make([]columnar.Vector, schema.InfoKeys)}
		spans.Variants[schema.Chrom].SetText(0, r.chunk.Batch.Chrom(0))
		for i, a := range r.alleles {
			spans.Variants[schema.Pos].Set(i, columnar.IntValue(a.Pos))
			spans.Variants[schema.EndPos].Set(i, columnar.IntValue(a.End))
			spans.Variants[schema.Ref].SetText(i, a.Ref)
			spans.Variants[schema.Alt].SetText(i, a.Alt)
		}
		return c.view(&frame{batch: &spans, rows: r.rows, records: r.allele}, &scratch.vector)
	}}
}

func (s *alleleScan) sampleColumn(c table.Column) alleleColumn {
	names := &columnar.Vector{Values: make([]columnar.Value, 0, len(s.samples))}
	for _, id := range s.samples {
		names.Values = append(names.Values, names.KeepString(id))
	}
	return alleleColumn{c, func(r *alleleRows, _ *columnScratch) table.View { return table.View{Vector: names, Rows: r.sample} }}
}

func followsGenotype(s *schema.Schema, name string) bool {
	i := s.Named(schema.Calls, name)
	return name == "genotype" || name == "zygosity" || i > schema.SampleID && i < schema.FormatExtra
}

func statusView(r *alleleRows, scratch *columnScratch) table.View {
	for code, verdict := range r.sweeper.All {
		scratch.vector.SetString(code, verdict.Status.String())
	}
	return table.View{Vector: &scratch.vector, Rows: r.code}
}

// identityColumn returns the allele's own value for a column of variants, if it has one.
func identityColumn(c table.Column, stored int) (_ alleleColumn, ok bool) {
	var value func(w *window, a *windowAllele, v *columnar.Vector) columnar.Value
	switch stored {
	case schema.Chrom:
		value = func(w *window, _ *windowAllele, v *columnar.Vector) columnar.Value { return v.KeepRepeated(w.chrom()) }
	case schema.Pos:
		value = func(_ *window, a *windowAllele, _ *columnar.Vector) columnar.Value { return columnar.IntValue(a.Pos) }
	case schema.EndPos:
		value = func(_ *window, a *windowAllele, _ *columnar.Vector) columnar.Value { return columnar.IntValue(a.End) }
	case schema.Ref:
		value = func(_ *window, a *windowAllele, v *columnar.Vector) columnar.Value { return v.Keep(a.Ref) }
	case schema.Alt:
		value = func(_ *window, a *windowAllele, v *columnar.Vector) columnar.Value { return v.Keep(a.Alt) }
	case schema.ID:
		value = func(w *window, a *windowAllele, v *columnar.Vector) columnar.Value {
			if a.named < 0 {
				return columnar.Null
			}
			return v.Keep(w.chunk.Batch.Variants[schema.ID].TextAt(int(a.named)))
		}
	default:
		return alleleColumn{}, false
	}
	c.Shape = columnar.Scalar
	return ofAllele(c, value), true
}

// recordColumn returns a column whose values come from each row's record or call.
func (s *alleleScan) recordColumn(ctx context.Context, c column) (alleleColumn, error) {
	field, err := s.alleleField(ctx, c)
	stored := s.plan.Schema.Named(schema.Variants, c.Name)
	// These tell of whichever record decided. Other columns of variants would be about another allele.
	anyRecord := c.perCall || stored >= schema.Filtered && stored < schema.SiteColumns
	return alleleColumn{field.Column, func(r *alleleRows, scratch *columnScratch) table.View {
		f := frame{batch: r.chunk.Batch, rows: r.rows, records: r.listing, calls: r.call}
		if anyRecord {
			f.records = r.record
		}
		whole := c.view(&f, &scratch.vector)
		if !field.picks() {
			return whole
		}
		scratch.rows = scratch.rows[:0]
		picker := field.picker(&f, whole, table.View{Vector: &scratch.picked})
		from, number, made := -1, int32(0), 0
		for row := range r.rows {
			if r.number[row] == 0 || whole.Row(row) < 0 {
				scratch.rows = append(scratch.rows, -1)
				continue
			}
			if whole.Row(row) != from || r.number[row] != number {
				from, number = whole.Row(row), r.number[row]
				picker.pick(made, from, allele.Listing{Record: r.record[row], Number: number})
				made++
			}
			scratch.rows = append(scratch.rows, int32(made-1))
		}
		picker.picked.Rows = scratch.rows
		return picker.picked
	}}, err
}
