package regionquery

import (
	"context"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// alleleField is a column as the split form has it.
type alleleField struct {
	table.Column
	// numbers has each source's Number. It is nil if no source relates the column's values to alleles.
	numbers map[int32]allele.Number
	// whole is the column as the records have it.
	whole table.Column
	// entries, if the column is made of an annotation such as CSQ, tells which allele each element is about.
	entries *entryAlleles
}

// picks reports whether an allele has only some of its record's values.
func (f *alleleField) picks() bool { return f.numbers != nil || f.entries != nil }

// fieldNumbers finds and remembers how the sources declare their fields.
type fieldNumbers struct {
	*query
	// declared has, by source, the Number of each field that it declares. Sources with the same header share a map.
	declared map[int32]map[fieldKey]string
	// annotations has the INFO keys that some source declares with subfields.
	annotations map[string]bool
}

type fieldKey struct {
	table schema.Table
	key   string
}

// read reads the headers, unless it has done so.
func (n *fieldNumbers) read(ctx context.Context) error {
	if n.declared != nil {
		return nil
	}
	n.declared, n.annotations = map[int32]map[fieldKey]string{}, map[string]bool{}
	var (
		fields  []schema.Field
		numbers map[fieldKey]string
	)
	return eachHeader(ctx, n.store, n.sources, vcf.ParseHeader, func(h *vcf.Header, ids []int32) error {
		if numbers == nil || !slices.Equal(fields, h.Fields) {
			fields, numbers = h.Fields, map[fieldKey]string{}
			for _, f := range fields {
				numbers[fieldKey{f.Table, f.Key}] = f.Number
				if f.Table == schema.Variants && len(vcf.Subfields(f.Description)) > 0 {
					n.annotations[f.Key] = true
				}
			}
		}
		for _, id := range ids {
			n.declared[id] = numbers
		}
		return nil
	})
}

// standardNumber is the Number of a key whose header leaves it open, as older callers' do for AD and PL.
func standardNumber(k fieldKey) string {
	for _, f := range schema.StandardFields() {
		if f.Table == k.table && f.Key == k.key {
			return f.Number
		}
	}
	return ""
}

// alleleField returns a column's split form. It is a scalar if every source that declares the field gives it Number=A.
func (n *fieldNumbers) alleleField(ctx context.Context, c column) (field alleleField, err error) {
	field = alleleField{Column: c.Column, whole: c.Column}
	if c.Shape != columnar.List && (c.Shape != columnar.Scalar || c.Type != columnar.String) {
		return field, nil
	}
	if field.entries, err = n.entryAlleles(ctx, c); err != nil || field.entries != nil || c.key == "" {
		return field, err
	}
	if err := n.read(ctx); err != nil {
		return field, err
	}
	var scalar bool
	if field.numbers, scalar = n.numbersOf(fieldKey{c.table(), c.key}); scalar {
		field.Shape = columnar.Scalar
	}
	return field, nil
}

// numbersOf returns each source's Number for a key, or nil if none relates it to alleles, and whether an allele has one value.
func (n *fieldNumbers) numbersOf(k fieldKey) (numbers map[int32]allele.Number, scalar bool) {
	numbers, scalar, standard := map[int32]allele.Number{}, true, standardNumber(k)
	for source, declared := range n.declared {
		number := declared[k]
		if standard != "" && number != "A" && number != "R" && number != "G" && (standard == "A" || number == "" || number == ".") {
			number = standard
		}
		if number == "A" || number == "R" || number == "G" {
			numbers[source] = allele.Number(number[0])
		}
		scalar = scalar && (number == "" || number == "A")
	}
	if len(numbers) == 0 {
		return nil, false
	}
	if scalar {
		for source := range n.declared {
			numbers[source] = allele.PerAlt
		}
	}
	return numbers, scalar
}
