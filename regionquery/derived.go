package regionquery

import (
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/filter"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/schema"
)

// zeroBasedColumn returns POS counted from 0, as BED has it.
func (q *query) zeroBasedColumn() column {
	c := q.storedColumn(schema.Variants, schema.Pos)
	c.view = func(f *frame, scratch *columnar.Vector) table.View {
		for record := range f.batch.Records {
			scratch.Set(record, columnar.IntValue(f.batch.Pos(record)-1))
		}
		return table.View{Vector: scratch, Rows: f.records}
	}
	return c
}

// typeColumn returns bcftools' TYPE: the types of a record's alleles.
func (q *query) typeColumn() column {
	q.plan.Columns.Add(schema.Variants, schema.Ref, schema.Alt)
	c := column{Column: textColumn("TYPE")}
	c.Shape = columnar.List
	c.view = func(f *frame, scratch *columnar.Vector) table.View {
		for record, end := f.span(schema.Variants); record < end; record++ {
			for name := range filter.TypesOf(f.batch, record).Names() {
				scratch.Extend(record, scratch.KeepString(name))
			}
		}
		return table.View{Vector: scratch, Rows: f.records}
	}
	return c
}

// basesColumn returns bcftools' TGT: the genotype with each allele spelled out, as in A/T.
func (q *query) basesColumn() column {
	q.plan.Columns.Add(schema.Variants, schema.Ref, schema.Alt)
	q.plan.Columns.Add(schema.Calls, schema.Allele1)
	return column{Column: textColumn("TGT"), perCall: true, view: func(f *frame, scratch *columnar.Vector) table.View {
		refs, alts := &f.batch.Variants[schema.Ref], &f.batch.Variants[schema.Alt]
		var text []byte
		for row, code := range f.genotypeCodes()[:f.rows] {
			record := int(f.records[row])
			if code < 0 || record < 0 || len(f.batch.Genotypes[code].Alleles) == 0 {
				continue
			}
			g := &f.batch.Genotypes[code]
			text = text[:0]
			for i, allele := range g.Alleles {
				if mark := i - len(g.Alleles) + len(g.Marks); mark >= 0 {
					text = append(text, g.Marks[mark])
				}
				switch list := alts.List(record); {
				case allele == 0:
					text = append(text, refs.TextAt(record)...)
				case allele > 0 && int(allele) <= len(list):
					text = append(text, alts.Text(list[allele-1])...)
				default:
					text = append(text, '.')
				}
			}
			scratch.SetText(row, text)
		}
		return table.View{Vector: scratch}
	}}
}
