package regionquery

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// entryAlleles tells which ALT each entry of a VEP or SnpEff annotation is about.
type entryAlleles struct {
	// names is the subfield Allele and numbers is ALLELE_NUM. One that no source has is without a view.
	names, numbers column
	// vep has the sources whose annotation is VEP's, which has its own spelling of indels.
	vep map[int32]bool
}

// entryAlleles returns nil unless a column is an annotation whose entries name their alleles, or a subfield of one.
func (q *query) entryAlleles(ctx context.Context, c column) (*entryAlleles, error) {
	key := c.key
	if annotation, _, divided := strings.Cut(strings.TrimPrefix(c.Name, "INFO/"), "/"); key == "" && divided {
		key = annotation
	}
	if key == "" || c.perCall || c.Type != columnar.String {
		return nil, nil
	}
	fields, err := q.declarations(ctx, q.sources, schema.Variants, key)
	if err != nil {
		return nil, err
	}
	e, all := &entryAlleles{vep: map[int32]bool{}}, map[string]bool{}
	for source, field := range fields {
		names := vcf.Subfields(field.Description)
		e.vep[source] = slices.Contains(names, "Consequence")
		for _, name := range names {
			all[name] = true
		}
	}
	if !all["Allele"] && !all["ALLELE_NUM"] {
		return nil, nil
	}
	if all["Allele"] {
		e.names, _, err = q.subfieldColumn(ctx, key, "Allele")
	}
	if all["ALLELE_NUM"] && err == nil {
		e.numbers, _, err = q.subfieldColumn(ctx, key, "ALLELE_NUM")
	}
	return e, err
}

// entryOwners is entryAlleles for the records of a frame.
type entryOwners struct {
	frame          *frame
	vep            map[int32]bool
	names, numbers *columnar.Vector
	// highest is the greatest ALLELE_NUM of the record that was last surveyed.
	surveyed, highest int
}

func (e *entryAlleles) of(f *frame) entryOwners {
	vector := func(c column) *columnar.Vector {
		if c.view == nil {
			return new(columnar.Vector)
		}
		return c.view(f, new(columnar.Vector)).Vector
	}
	return entryOwners{f, e.vep, vector(e.names), vector(e.numbers), -1, 0}
}

// concerns reports whether an entry of a record is about a listing's ALT. One that names no ALT is about all.
func (o *entryOwners) concerns(entry int, listing allele.Listing) bool {
	b, record := o.frame.batch, int(listing.Record)
	names := o.names.List(record)
	number, numbered := o.number(record, entry)
	if entry >= len(names) {
		return !numbered || number == int(listing.Number)
	}
	name := o.names.Text(names[entry])
	if numbered && o.numberFits(record, number, name) {
		return number == int(listing.Number)
	}
	named := allele.Annotated(b, record, name, o.vep[b.Source(record)])
	return named == 0 || named == listing.Number
}

func (o *entryOwners) number(record, entry int) (number int, numbered bool) {
	if numbers := o.numbers.List(record); entry < len(numbers) {
		number, err := strconv.Atoi(string(o.numbers.Text(numbers[entry])))
		return number, err == nil
	}
	return 0, false
}

// numberFits reports whether an entry's ALLELE_NUM agrees with its Allele and its record, as the macro vcf2pq_numbered
// of SQL does. The numbers go stale when records are split or joined after annotation.
func (o *entryOwners) numberFits(record, number int, name []byte) bool {
	if o.surveyed != record {
		o.surveyed, o.highest = record, 0
		for entry := range o.numbers.List(record) {
			n, _ := o.number(record, entry)
			o.highest = max(o.highest, n)
		}
	}
	ref, alts := o.frame.batch.Variants[schema.Ref].TextAt(record), &o.frame.batch.Variants[schema.Alt]
	if number < 1 || o.highest > len(alts.List(record)) {
		return false
	}
	alt := alts.Text(alts.List(record)[number-1])
	return bytes.Contains(bytes.ToUpper(alt), bytes.ToUpper(name)) || string(name) == "-" && len(alt) < len(ref) || allele.Symbolic(alt)
}
