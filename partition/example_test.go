package partition_test

import (
	"fmt"

	"github.com/vcf2pq/vcf2pq/partition"
)

func ExampleChooser() {
	var chooser partition.Chooser
	fmt.Println(chooser.Choose("1", 0))
	fmt.Println(chooser.Choose("2L", 23_513_712))
	fmt.Println(chooser.Choose("chrUn_KI270302v1", 2274))
	// Output:
	// chr1
	// chr2L
	// other
}

func ExamplePath() {
	fmt.Println(partition.Path("calls", "chr1", "7"))
	// Output: calls/chrom_part=chr1/part-7.parquet
}
