package regionquery

import (
	"bytes"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/schema"
)

// valuePicker copies, from the rows of a frame, the values of a field that concern single alleles.
type valuePicker struct {
	*alleleField
	batch        *batch.Batch
	from, picked table.View
	owners       entryOwners
	values       []columnar.Value
}

// picker returns what picks from the field's view of a frame into another view.
func (f *alleleField) picker(in *frame, from, to table.View) *valuePicker {
	p := &valuePicker{alleleField: f, batch: in.batch, from: from, picked: to}
	if f.entries != nil {
		p.owners = f.entries.of(in)
	}
	return p
}

// pick sets a row of the picked view from a row of the field's vector, which belongs to the listing's record.
func (p *valuePicker) pick(row, from int, listing allele.Listing) {
	src, dst := p.from.Vector, p.picked.Vector
	if verbatim := p.from.Verbatim; verbatim != nil && verbatim.At(from) != columnar.Null {
		// Text that does not fit the column may do so without the other alleles' values.
		if text := p.pickText(verbatim.TextAt(from), listing); len(text) > 0 && !setParsed(dst, p.Column.Column, row, text) {
			if p.picked.Verbatim == nil {
				p.picked.Verbatim = new(columnar.Vector)
			}
			p.picked.Verbatim.SetText(row, text)
		}
		return
	}
	if p.whole.Shape == columnar.Scalar {
		if text := p.pickText(src.TextAt(from), listing); len(text) > 0 && string(text) != "." {
			dst.SetText(row, text)
		}
		return
	}
	for _, x := range p.choose(src.List(from), listing) {
		if p.Type == columnar.String && x != columnar.Null {
			x = dst.Keep(src.Text(x))
		}
		if p.Shape == columnar.Scalar {
			dst.Set(row, x)
		} else {
			dst.Extend(row, x)
		}
	}
}

// choose returns the elements of a list that concern a listing. They are valid until it is next called.
func (p *valuePicker) choose(list []columnar.Value, listing allele.Listing) []columnar.Value {
	record := int(listing.Record)
	alts := len(p.batch.Variants[schema.Alt].List(record))
	if p.entries == nil {
		p.values = p.numbers[p.batch.Source(record)].Pick(p.values[:0], list, int(listing.Number), alts)
		return p.values
	}
	p.values = p.values[:0]
	for i, x := range list {
		if alts == 1 || p.owners.concerns(i, listing) {
			p.values = append(p.values, x)
		}
	}
	return p.values
}

// pickText is choose for a list as VCF writes it.
func (p *valuePicker) pickText(text []byte, listing allele.Listing) (picked []byte) {
	if len(text) == 0 {
		return nil
	}
	elements := bytes.Split(text, []byte(","))
	indexes := make([]columnar.Value, len(elements))
	for i := range indexes {
		indexes[i] = columnar.IntValue(int64(i))
	}
	for i, x := range p.choose(indexes, listing) {
		if i > 0 {
			picked = append(picked, ',')
		}
		picked = append(picked, elements[x.Int()]...)
	}
	return picked
}
