package regionquery

import (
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
}

func (e *entryAlleles) of(f *frame) entryOwners {
	vector := func(c column) *columnar.Vector {
		if c.view == nil {
			return new(columnar.Vector)
		}
		return c.view(f, new(columnar.Vector)).Vector
	}
	return entryOwners{f, e.vep, vector(e.names), vector(e.numbers)}
}

// concerns reports whether an entry of a record is about a listing's ALT. One that names no ALT is about all.
func (o *entryOwners) concerns(entry int, listing allele.Listing) bool {
	b, record := o.frame.batch, int(listing.Record)
	if numbers := o.numbers.List(record); entry < len(numbers) {
		if number, err := strconv.Atoi(string(o.numbers.Text(numbers[entry]))); err == nil {
			return number == int(listing.Number)
		}
	}
	names := o.names.List(record)
	if entry >= len(names) {
		return true
	}
	number := allele.Annotated(b, record, o.names.Text(names[entry]), o.vep[b.Source(record)])
	return number == 0 || number == listing.Number
}
