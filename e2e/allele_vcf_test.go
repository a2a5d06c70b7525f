package e2e

import "testing"

func TestAlleleVCFKeepsTheAllelesInfo(t *testing.T) {
	dir := alleleStore(t, `a b
chr1 10 . ATT AT,CTT . . END=12;AC=9,9;AF=0.1,0.2;DB;RD=5,6,7;SIG=odd;CSQ=AT|x|G1,CTT|y|G2;NEW=1,2 GT 1/2 0/1
chr1 20 . C <DEL> . . END=90;AF=0.5 GT 0/1 0/0`)
	checkAlleleCases(t, dir, []alleleCase{
		{args: "--split -H -O v", rows: "chr1 10 . AT A . . AC=2;AN=4;AF=0.1;DB;RD=5,6;CSQ=AT|x|G1;NEW=1,2 GT 1/0 0/1\n" +
			"chr1 10 . A C . . AC=1;AN=4;AF=0.2;DB;RD=5,7;CSQ=CTT|y|G2;NEW=1,2 GT 0/1 0/0\n" +
			"chr1 20 . C <DEL> . . END=90;AC=1;AN=4;AF=0.5 GT 0/1 0/0"},
		{args: "chr1:20 --freq -H -O v", rows: "chr1 20 . C <DEL> . . END=90;AC=1;AN=4;AF=0.25;UNKNOWN=0"},
		{args: "chr1:20 --split -GH -O v -s a", rows: "chr1 20 . C <DEL> . . END=90;AC=1;AN=2;AF=0.5"},
		{args: "chr1:10:A:C -IH -O v -s b", rows: "chr1 10 . A C . . AC=9;AF=0.2;DB;RD=5,7;CSQ=CTT|y|G2;NEW=1,2 GT 0/0"},
		{args: "--split -H -c TYPE -s a", rows: "INDEL\nSNP\nOTHER"},
	})
}

func TestVCFDeclaresOnlyItsSourcesContigs(t *testing.T) {
	const gt = "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n"
	dir := alleleStore(t, gt+"a b\n1 10 . A C . . . GT 0/1 0/0", "##contig=<ID=2>\n"+gt+"c\n2 10 . A C . . . GT 0/1")
	checkAlleleCases(t, dir, []alleleCase{{
		args: "--source 1 -s ^a -I -h -O v",
		rows: "##fileformat=VCFv4.2\n" + gt + "##contig=<ID=1>\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT b",
	}})
}
