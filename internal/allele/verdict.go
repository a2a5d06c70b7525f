package allele

import (
	"cmp"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/schema"
)

// Status says what a sample's count of an allele rests on.
type Status uint8

// The statuses.
const (
	Unknown Status = iota
	NoCall
	ReferenceBlock
	Called
)

func (s Status) String() string {
	return [...]string{"unknown", "no-call", "reference block", "called"}[s]
}

// role is what a record is to an allele.
type role uint8

const (
	covers role = iota // it is a reference block over the allele's position
	beside             // it has other sequence alleles at that position
	lists
	roles // how many there are
)

// Verdict is what one call says of one allele.
type Verdict struct {
	Status Status
	// Count is the copies of the allele, and Called all called copies. If Called is 0, Count means nothing.
	Count, Called int
	// Listed says that the call's record lists the allele.
	Listed bool
}

// rank orders verdicts. Of a sample's several, the highest speaks for it.
func (v Verdict) rank() uint64 {
	tier := uint64(v.Status)
	if v.Listed {
		tier += uint64(Called)
	}
	return tier<<32 | uint64(v.Count)<<16 | uint64(v.Called)
}

// Verdicts numbers the verdicts that a sweeper has met. Code 0 is that of a sample without information.
type Verdicts struct {
	All []Verdict
	// Genotypes has each verdict's genotype, with 1 for the allele and 0 for any other.
	// Where there is none, the text is what VCF writes for that.
	Genotypes []batch.Genotype

	ranks   []uint64
	weights []weight
	codes   map[verdictKey]int32
	// tables has, by role and ALT number, the verdict's code for each genotype of the current batch.
	tables [roles][][]int32
}

type verdictKey struct {
	Verdict
	genotype string
}

func (v *Verdicts) init(missingToRef bool) {
	v.codes = map[verdictKey]int32{}
	if missingToRef {
		v.code(Verdict{Called: 2}, schema.Genotype{Alleles: []int16{0, 0}, Marks: "/"})
	} else {
		v.code(Verdict{}, schema.Genotype{})
	}
}

func (v *Verdicts) code(verdict Verdict, g schema.Genotype) int32 {
	key := verdictKey{verdict, g.String()}
	if len(g.Alleles) == 0 {
		key.genotype = ""
	}
	code, known := v.codes[key]
	if !known {
		code = int32(len(v.All))
		v.codes[key], v.ranks, v.weights = code, append(v.ranks, verdict.rank()), append(v.weights, verdict.weight())
		v.All, v.Genotypes = append(v.All, verdict), append(v.Genotypes, batch.Genotype{Genotype: g, Text: cmp.Or(key.genotype, "./.")})
	}
	return code
}

// forgetBatch drops the tables.
func (v *Verdicts) forgetBatch() {
	for r := range v.tables {
		clear(v.tables[r])
	}
}

// table returns the verdict's code for each of a batch's genotypes, in a record of the given role.
// The ALT numbers are those of the allele if the record lists it, and else those of <*> and <NON_REF>.
func (v *Verdicts) table(b *batch.Batch, r role, numbers []int16) []int32 {
	if len(numbers) > 1 {
		return v.judgeAll(b, r, numbers)
	}
	slot := 0
	if len(numbers) == 1 {
		slot = int(numbers[0])
	}
	for len(v.tables[r]) <= slot {
		v.tables[r] = append(v.tables[r], nil)
	}
	if v.tables[r][slot] == nil {
		v.tables[r][slot] = v.judgeAll(b, r, numbers)
	}
	return v.tables[r][slot]
}

func (v *Verdicts) judgeAll(b *batch.Batch, r role, numbers []int16) []int32 {
	table := make([]int32, len(b.Genotypes))
	for i := range table {
		table[i] = v.code(judge(b.Genotypes[i].Genotype, r, numbers))
	}
	return table
}

func judge(g schema.Genotype, r role, numbers []int16) (Verdict, schema.Genotype) {
	split := schema.Genotype{Alleles: make([]int16, len(g.Alleles)), Marks: g.Marks}
	unsound := r == covers && g.AltCount() > 0
	for i, number := range g.Alleles {
		switch named := slices.Contains(numbers, number); {
		case number == schema.Missing || unsound || named && r == beside:
			split.Alleles[i] = schema.Missing
		case named:
			split.Alleles[i] = 1
		}
	}
	verdict := Verdict{Status: Called, Count: split.Count(1), Called: split.CalledCount(), Listed: r == lists}
	if verdict.Called == 0 {
		verdict.Status = NoCall
	} else if r == covers {
		verdict.Status = ReferenceBlock
	}
	return verdict, split
}
