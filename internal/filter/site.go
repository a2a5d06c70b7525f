package filter

import (
	"bytes"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/schema"
)

// This file has the conditions on ID, CHROM and FILTER, which have rules of their own.

// onRecords returns a condition that reads the given columns of variants.
func onRecords(test func(e *Evaluator, b *batch.Batch, pass []bool), columns ...int) *Condition {
	return &Condition{test: test, columns: part.Columns{schema.Variants: columns}}
}

// wholeText judges a column as one string, in which a comma is a character like any other and NULL is a dot.
func wholeText(column int, passes func([]byte) bool) *Condition {
	c := onRecords(func(e *Evaluator, b *batch.Batch, pass []bool) {
		v := &b.Variants[column]
		remembered := e.remembering(v, passes)
		for record := range pass {
			pass[record] = !e.skips(schema.Variants, record) && remembered(v.At(record))
		}
	}, column)
	if !passes([]byte(".")) {
		c.mayPass = hasValues(column)
	}
	return c
}

func hasValues(column int) func(*part.Block) bool {
	return func(b *part.Block) bool { return b.Bounds(schema.Variants, column).Kind != columnar.NoValues }
}

// AnyID passes the records that have one of the IDs among theirs, which semicolons part.
func AnyID(ids []string) *Condition {
	set := newTextSet(ids)
	c := onRecords(func(_ *Evaluator, b *batch.Batch, pass []bool) {
		v := &b.Variants[schema.ID]
		several := bytes.IndexByte(v.Data, ';') >= 0
		clear(pass)
		for record, x := range v.Values {
			if x != columnar.Null {
				pass[record] = set.has(v.Text(x)) || several && anyPart(v.Text(x), ';', set.has)
			}
		}
	}, schema.ID)
	c.mayPass = hasValues(schema.ID)
	return c
}

// onFilters returns a condition on FILTER. The test gets how many of the names, which are distinct,
// a record has, and how many it has in all. A FILTER of "." counts as having that name.
func onFilters(names []string, passes func(found, all int) bool) *Condition {
	undecided := passes(int(bit(slices.Contains(names, "."))), 1)
	c := onRecords(func(_ *Evaluator, b *batch.Batch, pass []bool) {
		v := &b.Variants[schema.Filters]
		var last []columnar.Value
		verdict := undecided
		for record := range pass {
			if list := v.List(record); !slices.Equal(list, last) {
				if last, verdict = list, undecided; len(list) > 0 {
					verdict = passes(countNames(v, list, names), len(list))
				}
			}
			pass[record] = verdict
		}
	}, schema.Filters)
	// The bounds of filtered tell a block in which every FILTER is PASS or ".".
	if !undecided && !passes(int(bit(slices.Contains(names, "PASS"))), 1) {
		c.mayPass = func(b *part.Block) bool { return mayExceedZero(b.Bounds(schema.Variants, schema.Filtered)) }
	}
	return c
}

func mayExceedZero(b columnar.Bounds) bool {
	return b.Kind == columnar.Unbounded || b.Kind == columnar.Bounded && b.Max.Int() > 0
}

func countNames(v *columnar.Vector, list []columnar.Value, names []string) (found int) {
	for _, name := range names {
		found += int(bit(slices.ContainsFunc(list, func(x columnar.Value) bool { return string(v.Text(x)) == name })))
	}
	return found
}

// AnyFilter passes the records whose FILTER has one of the names. The name "." stands for a missing FILTER.
func AnyFilter(names []string) *Condition {
	return onFilters(names, func(found, _ int) bool { return found > 0 })
}

// filterComparison is FILTER="A;B", which wants just those names, or FILTER~"A;B", which allows others too.
func filterComparison(op operator, names []string) *Condition {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return onFilters(names, func(found, all int) bool {
		return (found == len(names) && (op.matches() || all == found)) != op.negated()
	})
}
