// Lookups stands for a program that uses the Go API: it opens a store once, makes a query for each region,
// and prints the position and genotype of each row.
//
//	lookups STORE REGION...
package main

import (
	"bufio"
	"context"
	"log"
	"os"
	"strconv"

	"github.com/vcf2pq/vcf2pq/regionquery"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: lookups STORE REGION...")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, location string, regions []string) error {
	store, err := regionquery.Open(ctx, location, regionquery.OpenOptions{})
	if err != nil {
		return err
	}
	defer func() { _ = store.Close() }()
	out := bufio.NewWriter(os.Stdout)
	for _, text := range regions {
		region, err := store.ParseRegion(text)
		if err != nil {
			return err
		}
		query := regionquery.Query{Columns: []string{"pos", "genotype"}}
		query.Regions = []regionquery.Region{region}
		for row, err := range store.Rows(ctx, query) {
			if err != nil {
				return err
			}
			pos, _ := row.At(0).Int()
			genotype, _ := row.At(1).Text()
			line := append(strconv.AppendInt(out.AvailableBuffer(), pos, 10), '\t')
			if _, err := out.Write(append(append(line, genotype...), '\n')); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}
