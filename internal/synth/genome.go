package synth

import "slices"

// A Contig is a chromosome that the headers declare.
type Contig struct {
	Name   string
	Length int
}

// Contigs lists the chromosomes in the order of the headers.
func Contigs() []Contig { return slices.Clone(contigs) }

var contigs = []Contig{
	{"chr1", 248956422}, {"chr2", 242193529}, {"chr3", 198295559}, {"chr4", 190214555},
	{"chr5", 181538259}, {"chr6", 170805979}, {"chr7", 159345973}, {"chr8", 145138636},
	{"chr9", 138394717}, {"chr10", 133797422}, {"chr11", 135086622}, {"chr12", 133275309},
	{"chr13", 114364328}, {"chr14", 107043718}, {"chr15", 101991189}, {"chr16", 90338345},
	{"chr17", 83257441}, {"chr18", 80373285}, {"chr19", 58617616}, {"chr20", 64444167},
	{"chr21", 46709983}, {"chr22", 50818468}, {"chrX", 156040895}, {"chrY", 57227415},
}

const (
	telomere    = 10_000    // unsequenced bases at each end of a chromosome
	regionStart = 1_000_000 // where the workloads on one chromosome begin
)

// shareOut divides records among the contigs in proportion to their lengths.
func shareOut(records int) []int {
	bases := 0
	for _, c := range contigs {
		bases += c.Length
	}
	shares := make([]int, len(contigs))
	for i, c := range contigs {
		shares[i] = (records*c.Length + bases/2) / bases
		records -= shares[i]
		bases -= c.Length
	}
	return shares
}

// gap returns the distance to the next variant. Variants cluster, so short
// gaps are more common than a uniform scatter would make them.
func (r random) gap(mean float64) int {
	if r.chance(0.2) {
		return r.length(mean * 0.1)
	}
	return r.length(mean * 1.225)
}

// A site is a position and its alleles.
type site struct {
	chrom     string
	pos       int
	rsID      int // 0 if the site is novel
	ref, alt  string
	secondAlt string // empty at a biallelic site
}

func (s site) isSNV() bool { return len(s.ref) == len(s.alt) }

func (r random) base() string {
	i := r.IntN(10)
	return "AAATTTCCGG"[i : i+1]
}

// siteMix gives the shares of the kinds of site in a call set.
type siteMix struct{ known, indel, multiallelicIndel float64 }

func (r random) site(chrom string, pos int, mix siteMix) site {
	s := site{chrom: chrom, pos: pos}
	if r.chance(mix.known) {
		// The common variants were found first, and have the low numbers.
		s.rsID = int(r.logUniform(1e6, 1.5e9))
	}
	if !r.chance(mix.indel) {
		const bases = "AGCT" // a transition flips the low bit
		i := r.IntN(4)
		j := i ^ [...]int{1, 1, 1, 1, 2, 3}[r.IntN(6)]
		s.ref, s.alt = bases[i:i+1], bases[j:j+1]
		return s
	}
	anchor, unit := r.base(), r.base()
	for r.chance(0.45) {
		unit += r.base()
	}
	long := anchor + unit
	for r.chance(0.35) {
		long += unit
	}
	s.ref, s.alt = anchor, long
	if r.chance(0.5) {
		s.ref, s.alt = long, anchor
	}
	if r.chance(mix.multiallelicIndel) {
		s.secondAlt = long + unit
	}
	return s
}

// site writes the columns CHROM to ALT, with no tab after them.
func (t *text) site(s site) *text {
	t.str(s.chrom).char('\t').int(s.pos).char('\t')
	if s.rsID == 0 {
		t.char('.')
	} else {
		t.str("rs").int(s.rsID)
	}
	t.char('\t').str(s.ref).char('\t').str(s.alt)
	if s.secondAlt != "" {
		t.char(',').str(s.secondAlt)
	}
	return t
}
