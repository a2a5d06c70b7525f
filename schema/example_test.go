package schema_test

import (
	"fmt"
	"log"

	"github.com/vcf2pq/vcf2pq/schema"
)

func ExampleSchema_Bind() {
	s, columns := schema.New().Bind([]schema.Field{
		{Table: schema.Calls, Key: "DP", Number: "1", Type: "Float"},
		{Table: schema.Calls, Key: "AD", Number: "1", Type: "Integer"},
		{Table: schema.Calls, Key: "F1R2", Number: "R", Type: "Integer"},
	})
	for _, i := range columns {
		fmt.Println(s[schema.Calls][i].Name, s[schema.Calls][i].TypeName())
	}
	// Output:
	// fmt_DP double
	// fmt_AD_2 int32
	// fmt_F1R2 list<int32>
}

func ExampleParseGenotype() {
	g, err := schema.ParseGenotype("1|2")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.AltCount(), g.Count(2), g.Phased(), g.Zygosity())
	// Output: 2 1 true het
}

func ExampleSpan() {
	span := schema.NewSpan(1000, len("T"))
	span.ReachSVLength([]byte("<DEL>"), -500)
	fmt.Println(span.Pos, span.End)
	// Output: 1000 1500
}
