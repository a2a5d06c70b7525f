package regionquery_test

import (
	"strings"
	"testing"

	"github.com/vcf2pq/vcf2pq/regionquery"
)

func TestTextStaysText(t *testing.T) {
	store := storeOf(t, strings.ReplaceAll(`##fileformat=VCFv4.3
##INFO=<ID=S,Number=1,Type=String,Description="">
##INFO=<ID=F,Number=.,Type=Float,Description="">
##INFO=<ID=N,Number=1,Type=Integer,Description="">
#CHROM POS ID REF ALT QUAL FILTER INFO
1 1 =1+1 A T . . S="a"\b;F=-1,.,NaN;N=-3
1 2 a,b A T . . S=-cmd|x;F=Inf;N=many
1 3 . A T . . S=é`+"\x1b"+`[0m
1 4 @x A T . . S=-|intron
`, " ", "\t"))
	query := regionquery.Query{DropGenotypes: true, Columns: []string{"id", "INFO/S", "INFO/F", "INFO/N"}}
	for format, want := range map[regionquery.Format]string{
		regionquery.TSV: "id\tINFO/S\tINFO/F\tINFO/N\n=1+1\t\"\"\"a\"\"\\b\"\t-1,.,NaN\t-3\na,b\t-cmd|x\tInf\tmany\n.\té\x1b[0m\t.\t.\n@x\t-|intron\t.\t.\n",
		regionquery.CSV: "id,INFO/S,INFO/F,INFO/N\n'=1+1,\"\"\"a\"\"\\b\",\"-1,.,NaN\",-3\n\"a,b\",'-cmd|x,Inf,many\n,é\x1b[0m,,\n'@x,-|intron,,\n",
		regionquery.JSONLines: `{"id":"=1+1","INFO/S":"\"a\"\\b","INFO/F":[-1,null,"NaN"],"INFO/N":-3}
{"id":"a,b","INFO/S":"-cmd|x","INFO/F":["Inf"],"INFO/N":"many"}
{"id":null,"INFO/S":"é\u001b[0m","INFO/F":null,"INFO/N":null}
{"id":"@x","INFO/S":"-|intron","INFO/F":null,"INFO/N":null}
`,
		regionquery.Aligned: `id    INFO/S    INFO/F    INFO/N
=1+1  "a"\b     -1,.,NaN  -3
a,b   -cmd|x    Inf       many
.     é\x1b[0m  .         .
@x    -|intron  .         .
`,
	} {
		var got strings.Builder
		if _, err := store.Write(t.Context(), &got, query, regionquery.Output{Format: format}); err != nil || got.String() != want {
			t.Errorf("format %d: got %v and\n%s\nwant\n%s", format, err, &got, want)
		}
	}
	for _, format := range []regionquery.Format{regionquery.Parquet, regionquery.Arrow} {
		if _, err := store.Write(t.Context(), new(strings.Builder), query, regionquery.Output{Format: format}); err == nil || !strings.Contains(err.Error(), `"many"`) {
			t.Errorf("format %d: got %v, want a refusal of text in a column of integers", format, err)
		}
	}
}
