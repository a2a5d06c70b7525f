package regionquery

import (
	"context"
	"fmt"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/suggest"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/schema"
)

// column is a column of row output.
type column struct {
	table.Column
	// perCall says that it belongs to a call rather than a record, and names that it needs the frame's samples.
	perCall, names bool
	// view returns the column's values for the rows of a frame. It may fill scratch, which is empty
	// and is the column's own.
	view func(f *frame, scratch *columnar.Vector) table.View
}

func textColumn(name string) table.Column {
	return table.Column{Column: columnar.Column{Name: name, Type: columnar.String}}
}

// column returns the column with the given name, and adds what it needs to the plan.
func (q *query) column(_ context.Context, name string) (column, error) {
	switch name {
	case "genotype":
		return q.genotypeColumn(textColumn(name), func(v *columnar.Vector, row int, g *batch.Genotype) {
			if len(g.Alleles) > 0 {
				v.SetString(row, g.Text)
			}
		}), nil
	case "zygosity":
		return q.genotypeColumn(textColumn(name), func(v *columnar.Vector, row int, g *batch.Genotype) { v.SetString(row, g.Zygosity()) }), nil
	}
	names := []string{"genotype", "zygosity"}
	for t, columns := range q.plan.Schema {
		if i := q.plan.Schema.Named(schema.Table(t), name); i >= 0 {
			return q.storedColumn(schema.Table(t), i), nil
		}
		for _, c := range columns {
			names = append(names, c.Name)
		}
	}
	return column{}, fmt.Errorf("there is no column %q: %s", name, suggest.Hint(name, names, "vcf2pq info lists them"))
}

// storedColumn returns a column of a table.
func (q *query) storedColumn(t schema.Table, i int) column {
	c := column{Column: table.Column{Column: q.plan.Schema[t][i].Column}, perCall: t == schema.Calls}
	switch {
	case t == schema.Calls && i == schema.SampleID:
		c.names, c.view = true, func(f *frame, _ *columnar.Vector) table.View { return table.View{Vector: f.names, Rows: f.samples} }
		return c
	case t == schema.Calls && i < schema.FormatExtra:
		return q.genotypeColumn(c.Column, func(v *columnar.Vector, row int, g *batch.Genotype) { batch.SetGenotypeColumn(v, row, i, g.Genotype) })
	case t == schema.Variants && i == schema.Filters:
		c.Separator = ';'
	}
	q.plan.Columns.Add(t, i)
	c.view = func(f *frame, scratch *columnar.Vector) table.View {
		vectors := f.batch.Vectors(t)
		view := table.View{Vector: &vectors[i], Rows: [2][]int32{f.records, f.calls}[t]}
		if c.Shape == columnar.MapKey {
			view.MapValues = &vectors[i+1]
		}
		if t == schema.Variants && i == schema.Chrom && len(q.Sources) == 1 {
			scratch.Repeat(scratch.Keep(q.spelling(f.batch.Chrom(0))), f.batch.Records)
			view.Vector = scratch
		}
		return view
	}
	return c
}

// genotypeColumn returns a column whose value follows from a call's genotype.
func (q *query) genotypeColumn(c table.Column, set func(v *columnar.Vector, row int, g *batch.Genotype)) column {
	q.plan.Columns.Add(schema.Calls, schema.Allele1)
	return column{Column: c, perCall: true, view: func(f *frame, scratch *columnar.Vector) table.View {
		for code := range f.batch.Genotypes {
			set(scratch, code, &f.batch.Genotypes[code])
		}
		return table.View{Vector: scratch, Rows: f.genotypeCodes()}
	}}
}

// columnNames returns the query's columns, or the default.
func (q *query) columnNames() []string {
	names := "chrom pos id ref alt qual filters"
	switch {
	case len(q.Columns) > 0:
		return q.Columns
	case !q.DropGenotypes:
		names += " sample_id genotype alt_count"
	}
	return strings.Fields(names)
}
