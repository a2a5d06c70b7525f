package regionquery

import (
	"context"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// splitInfo is the INFO that an allele takes from its record, as bcftools norm -m- divides it.
type splitInfo struct {
	// replaced has the keys that are left out, since the line has its own.
	replaced map[string]bool
	// fields has the keys whose values are about single alleles.
	fields map[string]*alleleField
}

// infoFields returns the fields of a splitInfo, and makes the plan read all of INFO.
func (n *fieldNumbers) infoFields(ctx context.Context) (map[string]*alleleField, error) {
	n.plan.Columns.Add(schema.Variants, part.AllColumns(n.plan.Schema)[schema.Variants][schema.InfoKeys:]...)
	if err := n.read(ctx); err != nil {
		return nil, err
	}
	fields := map[string]*alleleField{}
	for key := range n.plan.Schema.Keyed(schema.Variants) {
		if numbers, _ := n.numbersOf(fieldKey{schema.Variants, key}); numbers != nil {
			fields[key] = &alleleField{numbers: numbers}
		}
	}
	for key := range n.annotations {
		entries, err := n.entryAlleles(ctx, column{Column: textColumn(key), key: key})
		if err != nil {
			return nil, err
		}
		if entries != nil {
			fields[key] = &alleleField{entries: entries}
		}
	}
	return fields, nil
}

// infoSplitter writes a splitInfo for the records of one frame.
type infoSplitter struct {
	*splitInfo
	frame     *frame
	formatter *vcf.Formatter
	pickers   map[string]*valuePicker
}

func (s *splitInfo) splitter(f *frame, formatter *vcf.Formatter) infoSplitter {
	return infoSplitter{s, f, formatter, map[string]*valuePicker{}}
}

// appendEntries appends the entries that concern a listing, each with a semicolon after it.
func (s *infoSplitter) appendEntries(text []byte, listing allele.Listing) []byte {
	b, record := s.frame.batch, int(listing.Record)
	several := len(b.Variants[schema.Alt].List(record)) > 1
	for _, key := range s.formatter.Keys(b, schema.Variants, record) {
		if key.Name == "" || s.replaced[key.Name] {
			continue
		}
		start := len(text)
		text = append(append(text, key.Name...), '=')
		value := len(text)
		var valued bool
		if text, valued = s.formatter.AppendValue(text, b, schema.Variants, record, key); !valued {
			text = text[:value-1]
		} else if several && s.fields[key.Name] != nil {
			if text = append(text[:value], s.picker(key.Name).pickText(text[value:], listing)...); len(text) == value {
				text = text[:start]
				continue
			}
		}
		text = append(text, ';')
	}
	return text
}

func (s *infoSplitter) picker(key string) *valuePicker {
	if s.pickers[key] == nil {
		s.pickers[key] = s.fields[key].picker(s.frame, table.View{}, table.View{})
	}
	return s.pickers[key]
}
