package allele

import "github.com/vcf2pq/vcf2pq/internal/columnar"

// Number says how a field's values go with a record's alleles.
type Number byte

// The numbers, spelled as in a header.
const (
	Unrelated   Number = 0
	PerAlt      Number = 'A'
	PerAllele   Number = 'R'
	PerGenotype Number = 'G'
)

// Pick appends the values that concern one ALT, given by its number, of a record with that many ALTs.
// It appends nothing if the list's length does not fit.
func (n Number) Pick(dst, list []columnar.Value, alt, alts int) []columnar.Value {
	switch {
	case n == Unrelated:
		return append(dst, list...)
	case n == PerAlt && len(list) == alts:
		return append(dst, list[alt-1])
	case n == PerAllele && len(list) == alts+1:
		return append(dst, list[0], list[alt])
	case n != PerGenotype:
		return dst
	}
	// The ploidy is the one that has this many genotypes.
	ploidy, genotypes := 1, alts+1
	for genotypes < len(list) {
		ploidy++
		genotypes = genotypes * (alts + ploidy) / ploidy
	}
	if genotypes != len(list) {
		return dst
	}
	// VCF puts the sorted genotype k1..kP at the sum of C(km+m-1, m). Here the copies turn to the allele from the last.
	terms := make([]int, 1, 8)
	terms[0] = alt
	for m := 2; m <= ploidy; m++ {
		terms = append(terms, terms[m-2]*(alt+m-1)/m)
	}
	dst = append(dst, list[0])
	for m, at := ploidy, 0; m > 0; m-- {
		at += terms[m-1]
		dst = append(dst, list[at])
	}
	return dst
}
