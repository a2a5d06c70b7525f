package synth

// A field is the declaration of an INFO or FORMAT key.
type field struct{ key, number, kind, description string }

type header struct {
	lines       []string // written as they are, after "##"
	info        []field
	format      []field
	firstSample int
	samples     int
}

var (
	countFields = []field{
		{"AC", "A", "Integer", "Copies of each ALT allele among the genotypes"},
		{"AF", "A", "Float", "Frequency of each ALT allele"},
		{"AN", "1", "Integer", "Number of called alleles"},
		{"DP", "1", "Integer", "Read depth over all samples"},
	}
	callerFields = []field{
		{"BaseQRankSum", "1", "Float", "Rank sum Z-score of base qualities, ALT against REF"},
		{"DB", "0", "Flag", "The site is in dbSNP"},
		{"ExcessHet", "1", "Float", "Phred-scaled p-value of excess heterozygosity"},
		{"FS", "1", "Float", "Phred-scaled p-value of strand bias"},
		{"MLEAC", "A", "Integer", "Most likely count of each ALT allele"},
		{"MLEAF", "A", "Float", "Most likely frequency of each ALT allele"},
		{"MQ", "1", "Float", "Root mean square of mapping quality"},
		{"MQRankSum", "1", "Float", "Rank sum Z-score of mapping qualities, ALT against REF"},
		{"QD", "1", "Float", "QUAL divided by depth"},
		{"ReadPosRankSum", "1", "Float", "Rank sum Z-score of positions in reads, ALT against REF"},
		{"SOR", "1", "Float", "Symmetric odds ratio of strand bias"},
	}
	genotypeField = field{"GT", "1", "String", "Genotype"}
	callFields    = []field{
		genotypeField,
		{"AD", "R", "Integer", "Reads that support each allele"},
		{"DP", "1", "Integer", "Read depth"},
		{"GQ", "1", "Integer", "Genotype quality"},
		{"PL", "G", "Integer", "Phred-scaled genotype likelihoods"},
	}
	callerFilters = []string{
		`FILTER=<ID=LowQD,Description="QD is under 2">`,
		`FILTER=<ID=LowMQ,Description="MQ is under 40">`,
	}
)

func (t *text) header(h header) {
	t.str("##fileformat=VCFv4.2\n##FILTER=<ID=PASS,Description=\"All filters passed\">\n")
	for _, line := range h.lines {
		t.str("##").str(line).char('\n')
	}
	t.declare("INFO", h.info)
	t.declare("FORMAT", h.format)
	for _, c := range contigs {
		t.str("##contig=<ID=").str(c.Name).str(",length=").int(c.Length).str(">\n")
	}
	t.str("##reference=GRCh38\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO")
	if h.samples > 0 {
		t.str("\tFORMAT")
	}
	for i := range h.samples {
		t.char('\t').str(SampleName(h.firstSample + i))
	}
	t.endLine()
}

func (t *text) declare(kind string, fields []field) {
	for _, f := range fields {
		t.str("##").str(kind).str("=<ID=").str(f.key).str(",Number=").str(f.number).str(",Type=").str(f.kind)
		t.str(`,Description="`).str(f.description).str("\">\n")
	}
}
