package batch

import (
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/schema"
)

// Pick is a run of records of a batch.
type Pick struct {
	From    *Batch
	Records columnar.Span
}

// Append copies records, with their calls, from batches of the same schema.
func (b *Batch) Append(picks []Pick) {
	calls := make([]columnar.Span, len(picks))
	firstRecord, firstCall := b.Records, b.CallCount()
	codes := map[*Batch][]int32{}
	call := firstCall
	for i, p := range picks {
		calls[i] = p.From.CallsOf(p.Records)
		for _, end := range p.From.CallEnds[p.Records.Start:p.Records.End] {
			b.CallEnds = append(b.CallEnds, end+int32(call-calls[i].Start))
		}
		call += calls[i].End - calls[i].Start
		if codes[p.From] == nil {
			codes[p.From] = make([]int32, len(p.From.Genotypes))
		}
		if len(p.From.Codes) > 0 {
			b.appendCodes(p.From, calls[i], codes[p.From])
		}
	}
	b.Records = len(b.CallEnds)

	// Going column by column keeps few streams of memory in use, and passes over the empty columns at once.
	used := func(t schema.Table, column int) bool {
		for from := range codes {
			if len(from.Vectors(t)[column].Values) > 0 {
				return true
			}
		}
		return false
	}
	for column, c := range b.Schema[schema.Variants] {
		if row := firstRecord; used(schema.Variants, column) {
			for _, p := range picks {
				b.Variants[column].CopyRows(c.Column, row, &p.From.Variants[column], p.Records)
				row += p.Records.End - p.Records.Start
			}
		}
	}
	for column := schema.FormatExtra; column < len(b.Calls); column++ {
		if row := firstCall; used(schema.Calls, column) {
			for i, p := range picks {
				b.Calls[column].CopyRows(b.Schema[schema.Calls][column].Column, row, &p.From.Calls[column], calls[i])
				row += calls[i].End - calls[i].Start
			}
		}
	}
}

// appendCodes copies genotypes. The table holds, plus one, b's code for each of from's that was met so far.
func (b *Batch) appendCodes(from *Batch, calls columnar.Span, table []int32) {
	at := len(b.Codes)
	b.Codes = slices.Grow(b.Codes, calls.End-calls.Start)[:at+calls.End-calls.Start]
	out := b.Codes[at:]
	for i, code := range from.Codes[calls.Start:calls.End] {
		if table[code] == 0 {
			table[code] = b.code(from.Genotypes[code]) + 1
		}
		out[i] = table[code] - 1
	}
}
