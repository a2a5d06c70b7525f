package batch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/schema"
)

// SetGenotypeColumn sets a row of v to what one of the genotype columns of calls, alt_count to phase_marks,
// holds for g.
func SetGenotypeColumn(v *columnar.Vector, row, column int, g schema.Genotype) {
	count := func(n int) { v.Set(row, columnar.IntValue(int64(n))) }
	switch ploidy := len(g.Alleles); {
	case column == schema.CalledCount:
		count(g.CalledCount())
	case ploidy == 0:
	case column == schema.AltCount && g.CalledCount() > 0:
		count(g.AltCount())
	case column == schema.Allele1:
		v.Set(row, alleleValue(g.Alleles[0]))
	case column == schema.Allele2 && ploidy > 1:
		v.Set(row, alleleValue(g.Alleles[1]))
	case column == schema.Ploidy:
		count(ploidy)
	case column == schema.Phased:
		v.Set(row, columnar.BoolValue(g.Phased()))
	case column == schema.MoreAlleles && ploidy > 2:
		for _, allele := range g.Alleles[2:] {
			v.Extend(row, alleleValue(allele))
		}
	case column == schema.PhaseMarks && g.Irregular():
		v.SetString(row, g.Marks)
	}
}

func alleleValue(allele int16) columnar.Value {
	if allele == schema.Missing {
		return columnar.Null
	}
	return columnar.IntValue(int64(allele))
}

// GenotypeColumns holds the columns allele1 to phase_marks, which are enough to tell a genotype.
type GenotypeColumns [schema.PhaseMarks - schema.Allele1 + 1]columnar.Vector

// Vector returns the vector of a column of calls.
func (c *GenotypeColumns) Vector(column int) *columnar.Vector { return &c[column-schema.Allele1] }

// AppendGenotypes adds the codes of the first rows of the columns.
func (b *Batch) AppendGenotypes(c *GenotypeColumns, rows int) error {
	at := len(b.Codes)
	b.Codes = slices.Grow(b.Codes, rows)[:at+rows]
	codes := b.Codes[at:]
	first, second, ploidy, phased := c.Vector(schema.Allele1), c.Vector(schema.Allele2), c.Vector(schema.Ploidy), c.Vector(schema.Phased)
	marks := c.Vector(schema.PhaseMarks)
	// small turns NULL, which is negative, into 0 and a number n into n+1, without a branch.
	small := func(x columnar.Value) uint64 { return uint64(x+1) &^ uint64(x.Int()>>63) }
	var known [1 << 10]int32 // the code, plus one, of each plain genotype with small alleles
	for row := range codes {
		a, z, p := small(first.At(row)), small(second.At(row)), small(ploidy.At(row))
		key := (a<<6 | z<<3 | p<<1 | uint64(phased.At(row)&1)) % uint64(len(known))
		plain := (a|z|p<<1) < 8 && marks.At(row) == columnar.Null
		if plain && known[key] != 0 {
			codes[row] = known[key] - 1
			continue
		}
		g, err := c.genotype(row)
		if err != nil {
			return err
		}
		if codes[row] = b.Code(g); plain {
			known[key] = codes[row] + 1
		}
	}
	return nil
}

func (c *GenotypeColumns) genotype(row int) (g schema.Genotype, err error) {
	ploidy := c.Vector(schema.Ploidy).At(row)
	if ploidy == columnar.Null {
		return g, nil
	}
	values := append([]columnar.Value{c.Vector(schema.Allele1).At(row), c.Vector(schema.Allele2).At(row)}, c.Vector(schema.MoreAlleles).List(row)...)
	g.Marks = string(c.Vector(schema.PhaseMarks).TextAt(row))
	if ploidy == 0 || ploidy > columnar.Value(len(values)) || len(g.Marks) > int(ploidy) {
		return g, fmt.Errorf("%w: the columns of a genotype disagree", columnar.ErrDamaged)
	}
	for _, x := range values[:ploidy] {
		if x == columnar.Null {
			x = columnar.IntValue(schema.Missing)
		}
		g.Alleles = append(g.Alleles, int16(x.Int()))
	}
	if g.Marks == "" {
		g.Marks = strings.Repeat([]string{"/", "|"}[c.Vector(schema.Phased).At(row)&1], int(ploidy)-1)
	}
	return g, nil
}
