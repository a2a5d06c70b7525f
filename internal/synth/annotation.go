package synth

import "math"

// annotation holds what GATK says of a site.
type annotation struct {
	site
	qual           float64
	altCounts      []int
	calledAlleles  int
	depth          int
	carrierDepth   int
	heterozygous   bool // some sample has both REF and ALT reads to compare
	excessHet      float64
	mappingQuality float64
}

// mappingQuality is exactly 60 wherever reads map uniquely.
func (r random) mappingQuality() float64 {
	if r.chance(0.8) {
		return 60
	}
	return max(60-6*r.ExpFloat64(), 21)
}

// rankSum writes a Z-score under key, which carries its own punctuation.
func (t *text) rankSum(r random, key string) { t.str(key).fixed(r.normal(0, 1.05), 3) }

// mappingRankSum writes MQRankSum, which is 0 when all reads map equally well.
func (t *text) mappingRankSum(r random, mappingQuality float64) {
	z := 0.0
	if mappingQuality < 60 {
		z = r.normal(-1, 1.4)
	}
	t.str(";MQRankSum=").fixed(z, 3)
}

func (t *text) frequencies(counts []int, total int) {
	for i, n := range counts {
		if i > 0 {
			t.char(',')
		}
		switch f := float64(n) / float64(max(total, 1)); {
		case f == 1:
			t.str("1.00")
		case f < 0.01:
			t.fixed(f, 4)
		default:
			t.fixed(f, 3)
		}
	}
}

// annotation writes the columns CHROM to FORMAT, with no tab after them.
func (t *text) annotation(r random, a *annotation) {
	qualByDepth := a.qual / float64(max(a.carrierDepth, 1))
	if qualByDepth > 35 { // GATK replaces these with noise
		qualByDepth = r.normal(30, 3)
	}
	filter := "PASS"
	switch {
	case qualByDepth < 2 && a.mappingQuality < 40:
		filter = "LowQD;LowMQ"
	case qualByDepth < 2:
		filter = "LowQD"
	case a.mappingQuality < 40:
		filter = "LowMQ"
	}
	t.site(a.site).char('\t').fixed(a.qual, 2).char('\t').str(filter)
	t.str("\tAC=").ints(',', a.altCounts...).str(";AF=").frequencies(a.altCounts, a.calledAlleles)
	t.str(";AN=").int(a.calledAlleles)
	if a.heterozygous {
		t.rankSum(r, ";BaseQRankSum=")
	}
	if a.rsID != 0 {
		t.str(";DB")
	}
	strandBias := 0.0
	if a.heterozygous && r.chance(0.65) {
		strandBias = 1 + 2.8*r.ExpFloat64()
	}
	t.str(";DP=").int(a.depth).str(";ExcessHet=").fixed(a.excessHet, 4).str(";FS=").fixed(strandBias, 3)
	t.str(";MLEAC=").ints(',', a.altCounts...).str(";MLEAF=").frequencies(a.altCounts, a.calledAlleles)
	t.str(";MQ=").fixed(a.mappingQuality, 2)
	if a.heterozygous {
		t.mappingRankSum(r, a.mappingQuality)
	}
	t.str(";QD=").fixed(qualByDepth, 2)
	if a.heterozygous {
		t.rankSum(r, ";ReadPosRankSum=")
	}
	t.str(";SOR=").fixed(math.Abs(r.normal(0.7+0.08*strandBias, 0.3)), 3).str("\tGT:AD:DP:GQ:PL")
}
