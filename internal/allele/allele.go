// Package allele turns records into the split form: single alleles, each with a verdict for every sample.
// docs/alleles.md states the rules.
//
// What is known of an allele may lie in several batches: a position's records can end one and begin the next,
// and a reference block reaches over many. A [Cutter] therefore makes each batch a [Chunk] that holds all
// that its alleles need, so that any number of [Sweeper]s can work side by side.
package allele

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/schema"
)

// Allele is one ALT in its split form. Records list the same allele if all of these agree.
type Allele struct {
	Pos, End int64
	Ref, Alt []byte
}

// Split returns the allele that one ALT of a record stands for. It may share the bytes of ref and alt.
func Split(pos, end int64, ref, alt []byte) Allele {
	if Symbolic(alt) {
		return Allele{pos, end, ref, alt}
	}
	ref, alt = schema.SplitForm(upper(ref), upper(alt))
	return Allele{pos, schema.NewSpan(pos, len(ref)).End, ref, alt}
}

// Listed yields the alleles that a record lists, each with its number in ALT. The batch must have the [Columns].
func Listed(b *batch.Batch, record int) iter.Seq2[int32, Allele] {
	return func(yield func(int32, Allele) bool) {
		ref, alts := b.Variants[schema.Ref].TextAt(record), &b.Variants[schema.Alt]
		for i, x := range alts.List(record) {
			if alt := alts.Text(x); x != columnar.Null && schema.RealAllele(alt) && !yield(int32(i+1), Split(b.Pos(record), b.End(record), ref, alt)) {
				return
			}
		}
	}
}

// Annotated returns the number of the ALT that an annotation of a record names, or 0. Where an indel's alleles
// all begin with the same base, VEP drops it, and writes - for what is then empty.
func Annotated(b *batch.Batch, record int, name []byte, vep bool) int32 {
	ref, alts := b.Variants[schema.Ref].TextAt(record), &b.Variants[schema.Alt]
	indel, anchored := false, vep && len(ref) > 0
	for _, x := range alts.List(record) {
		if alt := alts.Text(x); len(alt) > 0 && string(alt) != "*" && !schema.Unspecified(alt) {
			indel, anchored = indel || len(alt) != len(ref), anchored && alt[0] == ref[0]
		}
	}
	for i, x := range alts.List(record) {
		alt := alts.Text(x)
		if indel && anchored && len(alt) > 0 && alt[0] == ref[0] {
			if alt = alt[1:]; len(alt) == 0 {
				alt = []byte("-")
			}
		}
		if bytes.Equal(alt, name) {
			return int32(i + 1)
		}
	}
	return 0
}

// Symbolic reports whether an ALT is a symbolic allele or a breakend rather than a sequence.
func Symbolic(alt []byte) bool {
	for _, c := range alt {
		if c == '<' || c == '[' || c == ']' || c == '.' {
			return true
		}
	}
	return false
}

func upper(bases []byte) []byte {
	for _, c := range bases {
		if 'a' <= c && c <= 'z' {
			return bytes.ToUpper(bases)
		}
	}
	return bases
}

// Equal reports whether two alleles of one contig are the same.
func (a *Allele) Equal(other *Allele) bool {
	return a.Pos == other.Pos && a.End == other.End && bytes.Equal(a.Alt, other.Alt) && bytes.Equal(a.Ref, other.Ref)
}

// AppendKey appends bytes that only equal alleles share.
func (a *Allele) AppendKey(dst []byte) []byte {
	dst = binary.AppendVarint(binary.AppendVarint(dst, a.Pos), a.End-a.Pos)
	return append(append(append(dst, a.Ref...), '\t'), a.Alt...)
}
