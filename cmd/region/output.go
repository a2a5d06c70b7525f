package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/vcf2pq/vcf2pq/internal/cli"
	"github.com/vcf2pq/vcf2pq/regionquery"
)

// outputFlags is the flags that say what is printed.
type outputFlags struct {
	output         regionquery.Output
	format         string
	count, explain bool
}

func (f *outputFlags) bind(flags *pflag.FlagSet, query *regionquery.Query) {
	flags.StringVarP(&f.format, "output-type", "O", "t", "write this `format`: t (TSV) or v (VCF)")
	flags.StringSliceVarP(&query.Columns, "columns", "c", nil, "print this comma `list` of columns")
	flags.BoolVarP(&query.DropGenotypes, "drop-genotypes", "G", false, "one row per record, without samples")
	flags.BoolVarP(&f.output.NoHeader, "no-header", "H", false, "leave out the header")
	flags.BoolVar(&f.count, "count", false, "print only the number of rows")
	flags.BoolVar(&f.explain, "explain", false, "report what was read and skipped, on standard error")
}

func (f *outputFlags) write(ctx context.Context, store *regionquery.Store, query regionquery.Query) (err error) {
	switch f.format {
	case "t":
	case "v":
		f.output.Format = regionquery.VCF
	default:
		return cli.Usagef("unknown format %q", f.format)
	}
	var stats regionquery.Stats
	if f.count {
		var rows int64
		if rows, stats, err = store.Count(ctx, query, f.output.Format); err == nil {
			_, err = fmt.Println(rows)
		}
	} else {
		stats, err = store.Write(ctx, os.Stdout, query, f.output)
	}
	if err != nil || !f.explain {
		return err
	}
	tallies, err := stats.Tallies()
	for _, t := range tallies {
		fmt.Fprintf(os.Stderr, "%-10s  %d read, %d skipped\n", t.What, t.Read, t.Skipped)
	}
	return err
}
