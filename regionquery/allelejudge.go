package regionquery

import (
	"context"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/schema"
)

// This file lets an expression judge each ALT by its own INFO values, so that INFO/AF<0.01 finds a rare allele
// and not the common one beside it. The filter is run once for the first ALT of every record, once for the second,
// and so on. A record or call passes if it does for any ALT.

// judgedFields has, by column of variants, the fields of the query's filter in which ALTs have their own values.
type judgedFields map[int]*alleleField

// judgeEachAlt sets the scan's judged fields, and makes the plan keep each record with an ALT that passes.
func (s *alleleScan) judgeEachAlt(ctx context.Context) error {
	conditions := s.filter()
	s.judged = judgedFields{}
	for _, i := range conditions.Columns()[schema.Variants] {
		if c := s.plan.Schema[schema.Variants][i]; c.Key != "" && c.Shape == columnar.List {
			field, err := s.alleleField(ctx, s.storedColumn(schema.Variants, i))
			if err != nil {
				return err
			}
			if field.Shape = columnar.List; field.numbers != nil {
				s.judged[i] = &field
			}
		}
	}
	if len(s.judged) == 0 {
		return nil
	}
	// The picker has to tell which ALTs pass, so it gets the sieve's conditions too.
	sieve := s.plan.Sieve
	s.filterInPicker()
	if s.plan.Sieve, s.plan.MayMatch = nil, nil; sieve == nil {
		return nil
	}
	wider := *sieve
	wider.Columns, s.plan.Sieve = slices.Concat(sieve.Columns, []int{schema.Alt, schema.RefBlock}), &wider
	wider.New = func() func(*batch.Batch, []bool) error {
		test, passes := sieve.New(), []bool(nil)
		return func(b *batch.Batch, keep []bool) error {
			wanted := slices.Clone(keep)
			clear(keep)
			return s.judged.eachAlt(b, func(view *batch.Batch, _ int32, has []bool) error {
				passes = passes[:0]
				for record := range has {
					passes = append(passes, has[record] && wanted[record])
				}
				err := test(view, passes)
				for record := range passes {
					keep[record] = keep[record] || passes[record]
				}
				return err
			})
		}
	}
	return nil
}

// eachAlt calls a function for each place in ALT, with a view of the batch whose fields have that ALT's values,
// and with the records that have an allele there. A block has one in the first place.
func (f judgedFields) eachAlt(b *batch.Batch, visit func(view *batch.Batch, number int32, has []bool) error) error {
	view, has, alts := *b, make([]bool, b.Records), &b.Variants[schema.Alt]
	view.Variants = slices.Clone(b.Variants)
	for column := range f {
		view.Variants[column] = columnar.Vector{}
	}
	for number, most := int32(1), 1; int(number) <= most; number++ {
		for record := range has {
			list := alts.List(record)
			most = max(most, len(list))
			has[record] = int(number) <= len(list) && schema.RealAllele(alts.Text(list[number-1])) || number == 1 && allele.IsBlock(b, record)
		}
		for column, field := range f {
			view.Variants[column].Reset()
			p := field.picker(&frame{batch: b}, table.View{Vector: &b.Variants[column]}, table.View{Vector: &view.Variants[column]})
			for record := range has {
				if has[record] && len(alts.List(record)) > 1 {
					p.pick(record, record, allele.Listing{Record: int32(record), Number: number})
				} else if has[record] {
					copyCell(&field.Column, &p.picked, record, &p.from, record)
				}
			}
		}
		if err := visit(&view, number, has); err != nil {
			return err
		}
	}
	return nil
}

// pick applies a picker to each ALT. It also returns, by record, the numbers of the ALTs that fail.
func (f judgedFields) pick(b *batch.Batch, pick picker) (all picked, failed map[int][]int32, err error) {
	if len(f) == 0 {
		all, err = pick(b)
		return all, nil, err
	}
	all.records, failed = make([]bool, b.Records), map[int][]int32{}
	err = f.eachAlt(b, func(view *batch.Batch, number int32, has []bool) error {
		p, err := pick(view)
		if p.calls != nil && all.calls == nil {
			all.calls = make([]bool, len(p.calls))
		}
		for record := 0; record < b.Records && err == nil; record++ {
			if !has[record] {
				continue
			}
			if p.record(record) {
				all.records[record] = true
			} else if len(b.Variants[schema.Alt].List(record)) > 1 {
				failed[record] = append(failed[record], number)
			}
			for calls := b.CallSpan(record); all.calls != nil && calls.Start < calls.End; calls.Start++ {
				all.calls[calls.Start] = all.calls[calls.Start] || p.call(calls.Start)
			}
		}
		return err
	})
	return all, failed, err
}
