package regionquery

import (
	"context"
	"fmt"
	"math"
	"slices"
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
	// key is the INFO or FORMAT key whose values it holds, if any.
	key string
	// view returns the column's values for the rows of a frame. It may fill scratch, which is empty
	// and is the column's own.
	view func(f *frame, scratch *columnar.Vector) table.View
}

func (c *column) table() schema.Table {
	if c.perCall {
		return schema.Calls
	}
	return schema.Variants
}

func textColumn(name string) table.Column {
	return table.Column{Column: columnar.Column{Name: name, Type: columnar.String}}
}

// column returns the column with the given name, ours or bcftools', and adds what it needs to the plan.
// The column keeps the name as it was given, but for a leading %.
func (q *query) column(ctx context.Context, name string) (c column, err error) {
	name = strings.TrimPrefix(strings.TrimSpace(name), "%")
	if list, index, subscripted := cutSubscript(name); subscripted {
		if c, err = q.namedColumn(ctx, list); err == nil {
			c, err = elementColumn(c, index)
		}
	} else {
		c, err = q.namedColumn(ctx, name)
	}
	c.Name = name
	return c, err
}

// canonical returns our name for one of bcftools' fixed columns, and any other name as it is.
func canonical(name string) string {
	switch name = strings.TrimPrefix(strings.TrimSpace(name), "%"); name {
	case "CHROM", "POS", "ID", "REF", "ALT", "QUAL":
		return strings.ToLower(name)
	case "END":
		return "end_pos"
	case "FILTER":
		return "filters"
	case "SAMPLE":
		return "sample_id"
	case "GT", "FMT/GT", "FORMAT/GT":
		return "genotype"
	}
	return name
}

func (q *query) namedColumn(ctx context.Context, given string) (column, error) {
	name := canonical(given)
	switch {
	case name == "genotype":
		return q.genotypeColumn(textColumn(name), func(v *columnar.Vector, row int, g *batch.Genotype) {
			if len(g.Alleles) > 0 {
				v.SetString(row, g.Text)
			}
		}), nil
	case name == "zygosity":
		return q.genotypeColumn(textColumn(name), func(v *columnar.Vector, row int, g *batch.Genotype) { v.SetString(row, g.Zygosity()) }), nil
	case name == labelName:
		return q.labelColumn()
	case name == "POS0":
		return q.zeroBasedColumn(), nil
	case name == "TYPE":
		return q.typeColumn(), nil
	case name == "TGT":
		return q.basesColumn(), nil
	case name == "INFO":
		return q.infoColumn(), nil
	case given == "QUAL":
		return q.withExtra(q.storedColumn(schema.Variants, schema.Qual), schema.Variants, schema.QualKey), nil
	}
	for t := range q.plan.Schema {
		if i := q.plan.Schema.Named(schema.Table(t), name); i >= 0 {
			return q.storedColumn(schema.Table(t), i), nil
		}
	}
	return q.keyedColumn(ctx, name)
}

func (q *query) unknownColumn(name string) error {
	names := strings.Fields("genotype zygosity CHROM POS END ID REF ALT QUAL FILTER INFO TYPE SAMPLE GT TGT")
	for t, columns := range q.plan.Schema {
		for _, c := range columns {
			if c.Shape != columnar.MapValue {
				names = append(names, c.Name)
			}
			if key := schema.Table(t).Section() + "/" + c.Key; c.Key != "" && !slices.Contains(names, key) {
				names = append(names, key)
			}
		}
	}
	if strings.ContainsAny(name, `\% `+"\t") {
		return invalid("%q is not a column: -c takes names between commas, as in CHROM,POS,INFO/AF,SAMPLE,GT", name)
	}
	near := suggest.Hint(strings.Replace(name, "FMT/", "FORMAT/", 1), names, "vcf2pq info lists them")
	return fmt.Errorf("there is no column %q: %s", name, near)
}

// span returns the first row of a table that the frame uses, and the end of the last.
func (f *frame) span(t schema.Table) (first, end int) {
	rows := [...][]int32{f.records, f.calls}[t]
	if rows == nil {
		return 0, f.rows
	}
	first = math.MaxInt32
	for _, row := range rows {
		if row >= 0 {
			first, end = min(first, int(row)), max(end, int(row)+1)
		}
	}
	return min(first, end), end
}

// storedColumn returns a column of a table.
func (q *query) storedColumn(t schema.Table, i int) column {
	c := column{Column: table.Column{Column: q.plan.Schema[t][i].Column}, perCall: t == schema.Calls, key: q.plan.Schema[t][i].Key}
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
		return q.withLabel(q.Columns)
	case !q.DropGenotypes:
		names += " sample_id genotype alt_count"
	}
	return q.withLabel(strings.Fields(names))
}
