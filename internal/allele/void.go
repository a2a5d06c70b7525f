package allele

import (
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/schema"
)

// EvidenceColumns returns the columns of calls in which a 0 means that a reference block has no evidence.
func EvidenceColumns(s *schema.Schema) (columns []int) {
	for i, c := range s[schema.Calls] {
		numeric := c.Shape == columnar.Scalar && (c.Type == columnar.Int32 || c.Type == columnar.Double)
		if numeric && slices.Contains([]string{"GQ", "RGQ", "GQX", "DP", "MIN_DP"}, c.Key) {
			columns = append(columns, i)
		}
	}
	return columns
}

// IsBlock reports whether a record is a reference block. The batch must have ref_block.
func IsBlock(b *batch.Batch, record int) bool { return b.Variants[schema.RefBlock].At(record) == 1 }

// Voider turns calls of one batch into no-calls of the same ploidy.
type Voider struct {
	Batch *batch.Batch
	codes []int32 // plus one
}

// Void makes a call a no-call.
func (v *Voider) Void(call int) {
	code := v.Batch.Codes[call]
	for len(v.codes) <= int(code) {
		v.codes = append(v.codes, 0)
	}
	if v.codes[code] == 0 {
		g := v.Batch.Genotypes[code].Genotype
		g.Alleles = slices.Repeat([]int16{schema.Missing}, len(g.Alleles))
		v.codes[code] = v.Batch.Code(g) + 1
	}
	v.Batch.Codes[call] = v.codes[code] - 1
}

// VoidUnsound makes no-calls of a block's calls that have a 0 in one of the [EvidenceColumns].
func (v *Voider) VoidUnsound(calls columnar.Span, evidence []int) {
	const signless = 1<<63 - 1 // 0 is the same bits as an integer and as a double, but for -0
	for _, column := range evidence {
		values := v.Batch.Calls[column].Values
		for call := calls.Start; call < min(calls.End, len(values)); call++ {
			if values[call]&signless == 0 {
				v.Void(call)
			}
		}
	}
}
