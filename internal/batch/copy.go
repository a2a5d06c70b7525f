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
		table := codes[p.From]
		if table == nil {
			table = make([]int32, len(p.From.Genotypes))
			codes[p.From] = table
		}
		if len(p.From.Codes) > 0 {
			b.appendCodes(p.From, calls[i], table)
		}
	}
	b.Records = len(b.CallEnds)

	// Going column by column keeps few streams of memory in use, and passes over the empty columns at once.
	pieces := make([]columnar.Piece, len(picks))
	for t, first := range [2]int{firstRecord, firstCall} {
		table := schema.Table(t)
		for i, p := range picks {
			pieces[i] = columnar.Piece{Vectors: p.From.Vectors(table), Rows: [2]columnar.Span{p.Records, calls[i]}[t]}
		}
		for column, c := range b.Schema[t] {
			for from := range codes {
				if len(from.Vectors(table)[column].Values) > 0 {
					b.Vectors(table)[column].CopyPieces(c.Column, first, pieces, column)
					break
				}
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
